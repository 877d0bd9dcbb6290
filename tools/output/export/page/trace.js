// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The data that html.c writes, and what a selection leaves of it. Names from it only ever become text.
"use strict";
const $ = id => document.getElementById(id);
const trace = JSON.parse($("trace").textContent);
const SIDES = ["process", "user", "kernel"];
const dark = matchMedia("(prefers-color-scheme: dark)");

// A selection has the buckets from "from" up to "to", and some threads. An empty set stands for all.
const everything = () => ({ from: 0, to: trace.buckets, threads: new Set() });
// "stacks" has those of the report that the selection or the baseline leaves any weight.
const state = { report: null, view: null, selection: everything(), baseline: null, stacks: [], total: 0, before: 0, matches: null, focus: -1 };

const nameOf = name => trace.names[2 * name + 1];
const sideOf = name => trace.names[2 * name];
const fraction = (part, whole) => whole ? part / whole : 0;
const share = (part, whole) => (100 * fraction(part, whole)).toFixed(1) + "%";
const sum = (list, key) => list.reduce((total, item) => total + item[key], 0);
const number = value => Math.round(value).toLocaleString("en-US");
const element = (tag, members, ...children) => {
	const made = Object.assign(document.createElement(tag), members);
	made.append(...children);
	return made;
};

function duration(ns) {
	const [scale, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([least]) => Math.abs(ns) >= least) || [1, "ns"];
	return (Math.abs(ns) >= 99.95 * scale ? number(ns / scale) : (ns / scale).toPrecision(3)) + " " + unit;
}

const weightText = weight => state.report.unit === "nanoseconds" ? weight ? duration(weight) : "0" : number(weight);
const amount = weight => `${weightText(weight)} ${state.report.total}`;
const signed = (text, value) => (value > 0 ? "+" : "") + text;

function rowsOf(report) {
	if (!report.decoded) {
		report.decoded = [];
		for (let at = 0, node = 0; at < report.rows.length; at += 3)
			report.decoded.push({ node: node += report.rows[at], labels: report.rows[at + 1], event: report.rows[at + 2], steps: null });
	}
	return report.decoded;
}

// Returns a row's names from the outside in.
function stepsOf(row) {
	if (!row.steps) {
		row.steps = [];
		for (let node = row.node, back = 1; back; node -= back = trace.nodes[2 * node])
			row.steps.push(trace.nodes[2 * node + 1]);
		row.steps.reverse();
	}
	return row.steps;
}

// Calls visit(row, thread, first bucket, buckets, count, weight, the most that one weighed) for the chosen event's moments.
function visitMoments(visit) {
	const report = state.report, all = report.moments, rows = rowsOf(report), event = +$("event").value;
	const isTime = report.unit === "nanoseconds", size = 4 + report.weighed + 2 * isTime;
	for (let at = 0, row = 0; at < all.length; at += size) {
		const weight = all[at + 3 + report.weighed];
		row += all[at];
		if (event < 0 || rows[row].event === event)
			visit(row, all[at + 1], all[at + 2], isTime ? all[at + 5] + 1 : 1, all[at + 3], weight, isTime ? all[at + 6] || weight : 0);
	}
}

// A time that crosses an end of the selection counts with the part that is inside.
function weigh(selection) {
	const size = rowsOf(state.report).length;
	const sums = { weight: new Float64Array(size), count: new Float64Array(size), most: new Float64Array(size) };
	visitMoments((row, thread, first, buckets, count, weight, most) => {
		const inside = Math.min(first + buckets, selection.to) - Math.max(first, selection.from);
		if (inside <= 0 || (selection.threads.size && !selection.threads.has(thread)))
			return;
		sums.weight[row] += weight * inside / buckets;
		sums.count[row] += count;
		sums.most[row] = Math.max(sums.most[row], most);
	});
	return sums;
}

function selectStacks() {
	const now = weigh(state.selection), before = state.baseline && weigh(state.baseline);
	state.stacks = [];
	rowsOf(state.report).forEach((row, i) => {
		if (now.count[i] || before?.count[i])
			state.stacks.push({ steps: stepsOf(row), labels: row.labels, weight: now.weight[i], count: now.count[i], most: now.most[i], before: before ? before.weight[i] : 0 });
	});
	state.total = sum(state.stacks, "weight");
	state.before = sum(state.stacks, "before");
}

// Sizes a canvas for this screen, and returns a pen that draws in CSS pixels.
function penFor(canvas, width, height) {
	const scale = Math.min(devicePixelRatio, 32000 / height), pen = canvas.getContext("2d");
	Object.assign(canvas, { width: width * scale, height: height * scale });
	Object.assign(canvas.style, { width: width + "px", height: height + "px" });
	pen.scale(scale, scale);
	return pen;
}

const themed = name => getComputedStyle(document.documentElement).getPropertyValue(name);
