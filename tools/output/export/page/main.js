// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The choice of a report and of a view, and what follows any change.
const VIEWS = {
	flame: { title: "Flame graph", show: flame.rebuild },
	functions: { title: "Functions, callers and callees", show: tables.showFunctions },
	table: { title: "Table", show: tables.showRows },
	text: { title: "Text", show: () => $("text").textContent = state.report.text.join("\n") },
};

function showView(view = state.view) {
	state.view = view === "text" && !state.report.text.length ? "flame" : view;
	for (const [name, { button }] of Object.entries(VIEWS)) {
		$(name + "-view").hidden = name !== state.view;
		button.ariaPressed = name === state.view;
	}
	VIEWS.text.button.hidden = !state.report.text.length;
	$("flame-controls").hidden = state.view !== "flame";
	VIEWS[state.view].show();
}

function showFunction(name) {
	state.focus = name;
	showView("functions");
	($("callers").querySelector("button") || VIEWS.functions.button).focus();
}

function search() {
	const text = $("search").value;
	let test = name => name.includes(text);
	try {
		const pattern = new RegExp(text, "i");
		test = name => name.includes(text) || pattern.test(name);
	} catch {
		// It is no regular expression, and so only plain text.
	}
	state.matches = text ? Array.from({ length: trace.names.length / 2 }, (_, name) => test(nameOf(name))) : null;
	const hits = () => state.stacks.filter(stack => stack.steps.some(name => state.matches[name]));
	$("matched").textContent = text ? share(sum(hits(), "weight"), state.total) + " matched" : "";
	showView();
}

function refresh() {
	selectStacks();
	$("total").textContent = amount(state.total);
	$("compare").textContent = state.baseline ? "Stop comparing" : "Keep as baseline";
	$("baseline").textContent = state.baseline ? `Baseline: ${strip.describe(state.baseline)}; ${amount(state.before)}` : "Drag across the strip, or tick threads, to select.";
	strip.draw();
	search();
}

function showReport(report) {
	const events = [...new Set(rowsOf(report).map(row => row.event))].filter(event => nameOf(event));
	state.report = report;
	for (const other of trace.reports)
		other.button.ariaPressed = other === report;
	$("event").replaceChildren(...events.length === 1 ? [] : [new Option("all", -1)], ...events.map(event => new Option(nameOf(event), event)));
	$("event").parentNode.hidden = events.length < 2;
	$("losses").textContent = number(report.lost) + " events lost" + (report.damaged ? "; part of the file is missing" : "");
	$("losses").className = report.lost || report.damaged ? "bad" : "";
	$("quality").textContent = `${share(report.cut, report.count)} of stacks cut, ${share(report.incomplete, report.count)} incomplete; time is in steps of ${duration(trace.bucket)}` +
		(report.merged ? `; the ${number(report.merged)} lightest stacks are shown as one` : "");
	$("caveats").replaceChildren(...report.caveats.map(line => element("div", {}, line.replace(/^caveat /, "Note: "))));
	strip.rebuild();
	refresh();
}

for (const [name, view] of Object.entries(VIEWS))
	$("views").append(view.button = element("button", { onclick: () => showView(name) }, view.title));
for (const report of trace.reports)
	$("reports").append(report.button = element("button", { onclick: () => showReport(report) }, report.name));
$("search").oninput = search;
$("event").onchange = () => {
	strip.rebuild();
	refresh();
};
$("clear").onclick = () => {
	state.selection = everything();
	refresh();
};
$("compare").onclick = () => {
	state.baseline = state.baseline ? null : state.selection;
	refresh();
};
onresize = dark.onchange = refresh;
state.view = "flame";
showReport(trace.reports[0]);
