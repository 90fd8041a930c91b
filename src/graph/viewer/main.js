// Starts a document that holds one graph. The HTML page of a recording has page/main.js instead.
import {readGraphData} from './graph_data.js';
import {startViewer} from './start.js';

startViewer(readGraphData);
