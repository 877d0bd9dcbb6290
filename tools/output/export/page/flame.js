// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The flame graph. Beside a baseline, a frame's colour says how its share has changed.
const flame = (() => {
	const ROW = 18, canvas = $("graph");
	const HINT = "Point at a frame for details, click to zoom, and double-click for its callers and callees. Esc zooms out.";
	let root, zoomed, cursor, boxes = [];

	const titleOf = node => node.parent ? nameOf(node.name) : "all";
	const changeOf = node => fraction(node.weight, state.total) - fraction(node.before, state.before);
	const tone = (hue, saturation, light) => `hsl(${hue} ${dark.matches ? saturation * 0.7 : saturation}% ${dark.matches ? 102 - light : light}%)`;
	const sideColour = (side, shade) => [tone(240, 20, 83), tone(196 + shade * 1.5, 65, 68 + shade), tone(18 + shade * 2, 90, 62 + shade)][side];
	const changeColour = change => tone(change > 0 ? 0 : 215, 90 * Math.min(1, Math.abs(change) * 50), 86 - 26 * Math.min(1, Math.sqrt(Math.abs(change) * 2)));

	// A node's children are worked out when it is first wide enough to draw, so a huge profile costs
	// no more than what fits on the screen.
	function childrenOf(node) {
		if (node.children)
			return node.children;
		const byName = new Map(), inverted = $("invert").checked;
		for (const stack of node.stacks) {
			if (node.depth >= stack.steps.length)
				continue;
			const name = stack.steps[inverted ? stack.steps.length - 1 - node.depth : node.depth];
			if (!byName.has(name))
				byName.set(name, { name, parent: node, depth: node.depth + 1, weight: 0, before: 0, stacks: [] });
			const child = byName.get(name);
			child.weight += stack.weight;
			child.before += stack.before;
			child.stacks.push(stack);
		}
		return node.children = [...byName.values()].filter(child => child.weight).sort((a, b) => b.weight - a.weight || a.name - b.name);
	}

	function layOut(node, x, width) {
		boxes.push({ node, x, width });
		for (const child of childrenOf(node)) {
			const part = width * child.weight / node.weight;
			if (!(part >= 0.5))
				break;
			layOut(child, x, part);
			x += part;
		}
	}

	function colourOf(node) {
		if (!node.parent)
			return tone(0, 0, 85);
		if (state.matches?.[node.name])
			return tone(296, 72, 67);
		return state.baseline ? changeColour(changeOf(node)) : sideColour(sideOf(node.name), node.name * 7 % 13);
	}

	function drawLegend() {
		const keys = state.baseline ? [["larger share", changeColour(0.3)], ["smaller", changeColour(-0.3)]] : SIDES.map((side, i) => [side, sideColour(i, 6)]);
		$("legend").replaceChildren(...keys.flatMap(([text, colour]) => [element("span", { className: "key", style: "background: " + colour }, text), " "]));
	}

	function draw() {
		const width = document.documentElement.clientWidth - 24, ink = themed("--text");
		boxes = [];
		for (let node = zoomed.parent; node; node = node.parent)
			boxes.push({ node, x: 0, width });
		layOut(zoomed, 0, width);
		const pen = penFor(canvas, width, ROW * (1 + boxes.reduce((most, box) => Math.max(most, box.node.depth), 0)));
		pen.font = "12px monospace";
		pen.lineWidth = 2;
		pen.strokeStyle = ink;
		const letter = pen.measureText("m").width;
		for (const box of boxes) {
			const y = box.node.depth * ROW, name = titleOf(box.node), room = Math.floor((box.width - 6) / letter);
			pen.globalAlpha = box.node.depth < zoomed.depth ? 0.5 : 1;
			pen.fillStyle = colourOf(box.node);
			pen.fillRect(box.x, y, Math.max(box.width - 1, 0.5), ROW - 1);
			pen.fillStyle = ink;
			if (room >= 3)
				pen.fillText(name.length > room ? name.slice(0, room - 1) + "…" : name, box.x + 3, y + 13);
			if (box.node === cursor)
				pen.strokeRect(box.x + 1, y + 1, Math.max(box.width - 3, 1), ROW - 3);
		}
		$("reset").disabled = zoomed === root;
		drawLegend();
	}

	// The zoom stays on the same path, as far as the new selection has it.
	function rebuild() {
		const path = [];
		for (let node = zoomed; node?.parent; node = node.parent)
			path.push(node.name);
		root = zoomed = { depth: 0, stacks: state.stacks, weight: state.total, before: state.before };
		for (let next; path.length && (next = childrenOf(zoomed).find(child => child.name === path.at(-1))); path.pop())
			zoomed = next;
		cursor = null;
		tell();
		draw();
	}

	function tell(node) {
		const side = node?.parent ? ` [${SIDES[sideOf(node.name)]}]` : "";
		const was = node && state.baseline ? `, and in the baseline ${weightText(node.before)} (${share(node.before, state.before)})` : "";
		$("details").textContent = node ? `${amount(node.weight)} (${share(node.weight, root.weight)})${was}  ${titleOf(node)}${side}` : HINT;
	}

	function nodeAt(mouse) {
		const frame = canvas.getBoundingClientRect();
		const x = mouse.clientX - frame.left, depth = Math.floor((mouse.clientY - frame.top) / ROW);
		return boxes.find(box => box.node.depth === depth && x >= box.x && x < box.x + box.width)?.node;
	}

	function zoomTo(node) {
		zoomed = node || zoomed;
		draw();
	}

	function moveCursor(key) {
		const level = boxes.filter(box => box.node.depth === cursor.depth).map(box => box.node), at = level.indexOf(cursor);
		const next = { ArrowUp: cursor.parent, ArrowDown: childrenOf(cursor)[0], ArrowLeft: level[at - 1], ArrowRight: level[at + 1] }[key];
		cursor = boxes.some(box => box.node === next) ? next : cursor;
		const y = canvas.getBoundingClientRect().top + cursor.depth * ROW;
		scrollBy(0, Math.min(0, y - 3 * ROW) + Math.max(0, y + 3 * ROW - innerHeight));
	}

	canvas.onkeydown = key => {
		cursor ??= zoomed;
		if (key.key.startsWith("Arrow"))
			moveCursor(key.key);
		else if (key.key === "Enter")
			zoomed = cursor;
		else if (key.key === "Escape")
			zoomed = cursor = root;
		else if (key.key.toLowerCase() === "c" && !key.ctrlKey && !key.metaKey && cursor.parent)
			return showFunction(cursor.name);
		else
			return;
		key.preventDefault();
		tell(cursor);
		draw();
	};
	canvas.onmousemove = mouse => tell(nodeAt(mouse));
	canvas.onclick = mouse => zoomTo(nodeAt(mouse));
	canvas.ondblclick = () => zoomed.parent && showFunction(zoomed.name);
	$("reset").onclick = () => zoomTo(root);
	$("invert").onchange = () => {
		zoomed = null;
		rebuild();
	};
	return { rebuild };
})();
