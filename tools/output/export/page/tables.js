// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The tables: each function, the callers and callees of one, and the report's own rows.
const tables = (() => {
	const SHOWN = 200;

	// Adds a stack to the entry of that name, once however often it passes through.
	function add(entries, name, stack) {
		if (!entries.has(name))
			entries.set(name, { name, weight: 0, before: 0, own: 0, count: 0, most: 0, last: null });
		const entry = entries.get(name);
		if (entry.last !== stack) {
			entry.weight += stack.weight;
			entry.before += stack.before;
			entry.count += stack.count;
			entry.most = Math.max(entry.most, stack.most);
		}
		entry.last = stack;
		return entry;
	}

	// A column is its heading, and what to show for an entry. Beside a baseline, the largest changes come first.
	function fill(id, caption, entries, columns, size = entry => entry.weight) {
		const change = entry => entry.weight - entry.before;
		const order = state.baseline ? entry => Math.abs(change(entry)) : size;
		const sorted = [...entries].sort((a, b) => order(b) - order(a) || b.own - a.own || b.weight - a.weight);
		const all = [
			...state.baseline ? [["Change", entry => signed(weightText(change(entry)), change(entry))], ["Baseline", entry => weightText(entry.before)]] : [],
			["Total", entry => weightText(entry.weight)], ["Share", entry => share(entry.weight, state.total)], ...columns,
		];
		$(id).replaceChildren(
			element("caption", {}, caption + (sorted.length > SHOWN ? `: the first ${SHOWN} of ${number(sorted.length)}` : "")),
			element("tr", {}, ...all.map(([heading]) => element("th", {}, heading))),
			...sorted.slice(0, SHOWN).map(entry => element("tr", {}, ...all.map(([, cell]) => element("td", {}, cell(entry))))));
		return sorted;
	}

	const link = entry => element("button", { onclick: () => showFunction(entry.name) }, ["", "[u] ", "[k] "][sideOf(entry.name)] + nameOf(entry.name));

	function showNeighbours(name) {
		const callers = new Map(), callees = new Map();
		for (const stack of state.stacks) {
			stack.steps.forEach((step, i) => {
				if (step === name && i)
					add(callers, stack.steps[i - 1], stack);
				if (step === name && i + 1 < stack.steps.length)
					add(callees, stack.steps[i + 1], stack);
			});
		}
		fill("callers", "Callers of " + (nameOf(name) ?? "nothing"), callers.values(), [["Caller", link]]);
		fill("callees", "Its callees", callees.values(), [["Callee", link]]);
	}

	function showFunctions() {
		const entries = new Map();
		for (const stack of state.stacks) {
			for (let i = +(stack.steps.length > 1); i < stack.steps.length; i++)
				add(entries, stack.steps[i], stack).own += i + 1 === stack.steps.length ? stack.weight : 0;
		}
		const wanted = [...entries.values()].filter(entry => state.matches?.[entry.name] ?? true);
		const sorted = fill("functions", "Functions", wanted, [["Itself", entry => weightText(entry.own)], ["Function", link]], entry => entry.own);
		showNeighbours(state.focus >= 0 ? state.focus : sorted[0]?.name);
	}

	function showRows() {
		const entries = new Map(), report = state.report;
		for (const stack of state.stacks) {
			if (!state.matches || state.matches[stack.labels] || stack.steps.some(step => state.matches[step]))
				add(entries, stack.labels, stack);
		}
		fill("rows", report.noun[0].toUpperCase() + report.noun.slice(1), entries.values(), [
			...report.weighed ? [["Count", entry => number(entry.count)]] : [],
			...report.unit === "nanoseconds" ? [["Longest", entry => weightText(entry.most)]] : [],
			["What", entry => nameOf(entry.name)],
		]);
	}

	return { showFunctions, showRows };
})();
