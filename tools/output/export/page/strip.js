// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The strip of time, with a lane for all threads and one for each. It makes the selection.
const strip = (() => {
	const LANE = 16, TOP = 32, canvas = $("strip");
	let lanes = [], anchor = null;

	const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
	const seconds = bucket => (trace.origin + bucket * trace.bucket) / 1e9;
	const timeText = bucket => seconds(bucket).toFixed(clamp(Math.ceil(10 - Math.log10(trace.bucket)), 0, 9));
	const bucketAt = pointer => (pointer.clientX - canvas.getBoundingClientRect().left) / canvas.clientWidth * trace.buckets;

	function select(from, to) {
		from = clamp(Math.round(from), 0, trace.buckets - 1);
		state.selection = { ...state.selection, from, to: clamp(Math.round(to), from + 1, trace.buckets) };
	}

	function choose(thread, isChosen) {
		const threads = new Set(thread < 0 ? [] : state.selection.threads);
		if (thread >= 0)
			isChosen ? threads.add(thread) : threads.delete(thread);
		state.selection = { ...state.selection, threads };
		refresh();
	}

	function rebuild() {
		const made = [-1, ...trace.threads.keys()].map(thread => ({ thread, weight: 0, steps: new Float64Array(trace.buckets + 1) }));
		visitMoments((row, thread, first, buckets, count, weight) => {
			for (const lane of [made[0], made[thread + 1]]) {
				lane.weight += weight;
				lane.steps[first] += weight / buckets;
				lane.steps[first + buckets] -= weight / buckets;
			}
		});
		lanes = made.filter(lane => lane.weight || lane.thread < 0 || state.selection.threads.has(lane.thread));
		lanes.sort((a, b) => (b.thread < 0) - (a.thread < 0) || b.weight - a.weight);
		for (const lane of lanes) {
			let level = 0;
			lane.levels = lane.steps.map(step => level += step);
			lane.peak = Math.max(...lane.levels);
			lane.box = element("input", { type: "checkbox", onchange: () => choose(lane.thread, lane.box.checked) });
		}
		$("threads").replaceChildren(...lanes.map(lane => element("label", { className: "one-line" }, lane.box, trace.threads[lane.thread] ?? "All threads")));
	}

	function drawLane(pen, lane, bottom, height, peak, step) {
		const { from, to, threads } = state.selection, isChosen = lane.thread < 0 || !threads.size || threads.has(lane.thread);
		const colours = [themed("--line"), themed("--mark")];
		lane.levels.forEach((level, bucket) => {
			if (level <= peak * 1e-9)
				return;
			const size = Math.max(1, (height - 2) * level / peak);
			pen.fillStyle = colours[+(isChosen && bucket >= from && bucket < to)];
			pen.fillRect(Math.floor(bucket * step), bottom - size, Math.ceil(step), size);
		});
		lane.box.checked = lane.thread < 0 ? !threads.size : threads.has(lane.thread);
	}

	function draw() {
		const width = Math.max(100, $("lanes").clientWidth - $("threads").offsetWidth), step = width / trace.buckets;
		const height = TOP + LANE * (lanes.length - 1), pen = penFor(canvas, width, height);
		const peak = Math.max(...lanes.slice(1).map(lane => lane.peak)), { from, to } = state.selection;
		lanes.forEach((lane, i) => drawLane(pen, lane, TOP + i * LANE, i ? LANE : TOP, i ? peak : lane.peak, step));
		pen.globalAlpha = 0.15;
		for (const [selection, colour] of [[state.baseline, "--bad"], [to - from < trace.buckets && state.selection, "--mark"]]) {
			pen.fillStyle = themed(colour);
			if (selection)
				pen.fillRect(selection.from * step, 0, (selection.to - selection.from) * step, height);
		}
		$("from").value = timeText(from);
		$("to").value = timeText(to);
	}

	function describe({ from, to, threads }) {
		return `${timeText(from)} to ${timeText(to)} s, ` + (threads.size ? [...threads].map(thread => trace.threads[thread]).join(", ") : "all threads");
	}

	canvas.onpointerdown = pointer => {
		anchor = bucketAt(pointer);
		if (pointer.isTrusted)
			canvas.setPointerCapture(pointer.pointerId);
	};
	canvas.onpointermove = pointer => {
		if (anchor === null)
			return;
		select(Math.min(anchor, bucketAt(pointer)), Math.max(anchor, bucketAt(pointer)));
		draw();
	};
	canvas.onpointerup = canvas.onpointercancel = pointer => {
		if (anchor !== null && Math.abs(bucketAt(pointer) - anchor) < 0.5)
			select(0, trace.buckets);
		anchor = null;
		refresh();
	};
	canvas.onkeydown = key => {
		const { from, to } = state.selection, stride = Math.ceil(trace.buckets / 32) * ({ ArrowLeft: -1, ArrowRight: 1 }[key.key] ?? 0);
		const moved = clamp(from + stride, 0, trace.buckets - (to - from));
		if (key.key === "Escape")
			select(0, trace.buckets);
		else if (!stride)
			return;
		else if (key.shiftKey)
			select(from, to + stride);
		else if (to - from === trace.buckets)
			select(0, Math.abs(stride));
		else
			select(moved, moved + to - from);
		key.preventDefault();
		refresh();
	};
	$("from").onchange = $("to").onchange = () => {
		const bucket = (id, otherwise) => $(id).value === "" ? otherwise : ($(id).value * 1e9 - trace.origin) / trace.bucket;
		select(bucket("from", 0), bucket("to", trace.buckets));
		refresh();
	};
	return { rebuild, draw, describe };
})();
