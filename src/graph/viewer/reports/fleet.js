// Starts the viewer of a finding's differential when that is first opened.
import {readGraphData} from '../graph_data.js';
import {startViewer} from '../start.js';

document.addEventListener('DOMContentLoaded', () => {
	for (const details of document.querySelectorAll('.differential'))
		details.addEventListener('toggle', () => startViewer(readGraphData, details.querySelector('svg')), {once: true});
});
