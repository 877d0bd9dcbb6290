// SPDX-License-Identifier: GPL-2.0-only
// Appended to a page: selects, compares and looks things up in each report, and leaves what it saw as the title.
{
	const seen = {}, get = id => document.getElementById(id), text = id => get(id).textContent;
	const press = (id, key, shiftKey) => get(id).dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, bubbles: true }));
	const click = (id, title) => [...get(id).querySelectorAll("button, label")].find(each => each.textContent.includes(title)).click();
	const table = id => [...get(id).rows].slice(1).map(row => [...row.cells].map(cell => cell.textContent));
	const drag = (from, to) => {
		const frame = get("strip").getBoundingClientRect();
		for (const [type, x] of [["pointerdown", from], ["pointermove", to], ["pointerup", to]])
			get("strip").dispatchEvent(new PointerEvent(type, { clientX: frame.left + x * frame.width }));
		return text("total");
	};

	seen.ground = getComputedStyle(document.body).backgroundColor;
	seen.reports = [...get("reports").children].map(button => {
		button.click();
		click("views", "Table");
		const report = { name: button.textContent, total: text("total"), rows: table("rows") };
		click("views", "Text");
		return { ...report, text: text("text") };
	});
	get("reports").firstChild.click();
	seen.threads = [...get("threads").children].slice(1).map(label => {
		label.click();
		const total = text("total");
		label.click();
		return [label.textContent, total];
	});

	click("views", "Flame graph");
	for (let depth = 0; depth < 5; depth++)
		press("graph", "ArrowDown");
	seen.cursor = text("details");
	press("graph", "Enter");
	seen.zoomed = !get("reset").disabled;
	press("graph", "c");
	seen.callers = table("callers");
	seen.callees = table("callees");

	press("strip", "ArrowRight");
	seen.narrow = [+get("from").value, +get("to").value];
	press("strip", "ArrowRight", true);
	press("strip", "ArrowRight");
	seen.moved = [+get("from").value, +get("to").value];
	press("strip", "Escape");
	seen.whole = text("total");

	seen.early = { total: drag(0, 0.15), from: +get("from").value, to: +get("to").value };
	get("compare").click();
	seen.late = { total: drag(0.25, 0.4), from: +get("from").value, to: +get("to").value };
	seen.changes = table("functions");
	seen.elements = [...new Set([...document.body.querySelectorAll("*")].map(each => each.localName))].sort();
	document.title = JSON.stringify(seen);
}
