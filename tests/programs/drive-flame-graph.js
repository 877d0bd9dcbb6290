// SPDX-License-Identifier: GPL-2.0-only
// Appended to a flame graph page: uses it as a person would, and leaves what it saw as the title.
{
	const seen = {}, element = id => document.getElementById(id), canvas = element("graph");
	const at = (type, x, row) => {
		const frame = canvas.getBoundingClientRect();
		canvas.dispatchEvent(new MouseEvent(type, { clientX: frame.left + x * frame.width, clientY: frame.top + row * 18 + 9 }));
		return element("details").textContent;
	};
	const set = (id, type, values) => Object.assign(element(id), values).dispatchEvent(new Event(type));
	const colour = row => canvas.getContext("2d").getImageData(canvas.width * 0.3, row * 18 + 1, 1, 1).data;

	seen.total = element("total").textContent;
	seen.losses = element("losses").textContent;
	seen.rows = Array.from({ length: canvas.height / 18 }, (_, row) => at("mousemove", 0.3, row));
	seen.warm = seen.rows.map((_, row) => colour(row)[0] > colour(row)[2]);
	at("click", 0.001, 3);
	seen.zoomed = at("mousemove", 0.999, 3) === at("mousemove", 0.001, 3) && !element("reset").disabled;
	element("reset").click();
	seen.reset = element("reset").disabled;
	set("search", "input", { value: "allocate_much|^zero$" });
	seen.matched = element("matched").textContent;
	set("invert", "change", { checked: true });
	seen.inverted = at("mousemove", 0.001, 1);
	seen.events = [...element("event").options].map(option => {
		set("event", "change", { value: option.value });
		return [option.text, element("total").textContent];
	});
	document.title = JSON.stringify(seen);
}
