// What the keys do.

/** @typedef {import('./viewer.js').Viewer} Viewer */

/** Goes by the tree and not by what is drawn, so that it reaches thin frames. @param {Viewer} viewer @param {number} deeper @param {number} right */
function moveCursor(viewer, deeper, right) {
	const {chart} = viewer, box = chart.cursor ?? viewer.view.zoom.box;
	/** @param {import('./box.js').Box | null} parent */
	const shownChildren = (parent) => parent?.children.filter((child) => child.frame.kind !== 'gap' && child.total(chart.column)) ?? [];
	let next;
	if (deeper < 0) {
		next = box.parent;
	} else if (deeper > 0) {
		next = shownChildren(box).sort((a, b) => b.total(chart.column) - a.total(chart.column))[0];
	} else if (box.depth > viewer.view.zoom.box.depth) {
		const siblings = shownChildren(box.parent), row = chart.rows[box.depth]?.filter((place) => !place.run).map((place) => place.box) ?? [];
		next = siblings[siblings.indexOf(box) + right] ?? (row.includes(box) ? row[row.indexOf(box) + right] : null);
	}
	chart.cursor = next ?? box;
	chart.keepInSight(chart.cursor.depth);
	chart.draw();
	viewer.hover();
}

/** @param {Viewer} viewer @param {EventTarget | null} target @returns {Record<string, (() => void) | false>} */
function keyActions(viewer, target) {
	const {app, chart, toolbar: {pattern}} = viewer, deeper = chart.growsUp ? -1 : 1, inChart = target === chart.scroller;
	const clearSearch = () => {
		app.update({search: ''});
		viewer.focusChart();
	};
	if (target === pattern) return {Enter: () => viewer.focusChart(), Escape: clearSearch};
	if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) return {};
	const {frame} = viewer.currentBox, isNamed = !['root', 'omitted'].includes(frame.kind);
	return {
		'ArrowDown': inChart && (() => moveCursor(viewer, deeper, 0)),
		'ArrowUp': inChart && (() => moveCursor(viewer, -deeper, 0)),
		'ArrowLeft': inChart && (() => moveCursor(viewer, 0, -1)),
		'ArrowRight': inChart && (() => moveCursor(viewer, 0, 1)),
		'Enter': inChart && (() => viewer.zoomTo({box: chart.cursor ?? viewer.view.zoom.box})),
		'Backspace': () => viewer.zoomOut(),
		'Escape': viewer.isZoomed ? () => viewer.resetZoom() : clearSearch,
		'/': () => {
			pattern.focus();
			pattern.select();
		},
		'n': () => viewer.stepThroughMatches(1),
		'N': () => viewer.stepThroughMatches(-1),
		'b': () => viewer.toggleBottomUp(),
		'f': () => app.update({growsUp: !app.state.growsUp}),
		't': () => app.update({panel: !app.state.panel}),
		'o': isNamed && (() => viewer.focusOn(frame.name)),
		'h': isNamed && (() => viewer.hideFunction(frame.name)),
		'u': () => app.undo(),
		'c': () => viewer.copyName(),
		's': () => viewer.copyStack(),
	};
}

/** @param {Viewer} viewer @param {KeyboardEvent} event */
export function handleKey(viewer, event) {
	/** @type {Record<string, string>} */
	const withControl = {f: '/', z: 'u'};
	if (event.altKey || event.defaultPrevented) return;
	const action = keyActions(viewer, event.target)[event.ctrlKey || event.metaKey ? withControl[event.key] : event.key];
	if (!action) return;
	event.preventDefault();
	action();
}
