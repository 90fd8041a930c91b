// The types of what the viewer is given.

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {string} module
 * @property {string} kind 'user', 'kernel' or 'jit' for code; else 'group', 'marker', 'field' or 'wait';
 *   'gap' for a caller's own time in a flame chart; 'omitted' for calls that the file leaves out.
 * @property {boolean} isCode
 * @property {boolean} isLibrary
 * @property {boolean} inlined
 * @property {number} color As 0xRRGGBB. In a differential, by the change of the function's self weight.
 * @property {number} [verdict] In a differential, on the function's self weight.
 * @property {number} [margin] If that has changed: the 95% interval of its ratio, as a logarithm.
 * @property {{self: number[], total: number[]}} [exact] By column, if calls of it may be left out of the tree.
 */
/**
 * @typedef {object} Quantity
 * @property {number} unit What a weight is to be multiplied by.
 * @property {string | null} noun Null for nanoseconds.
 * @property {boolean} countsSamples
 * @property {boolean} weighsSamples
 * @property {boolean} [isMeasured] It has only waits, so that a few are as exact as many.
 */
/**
 * What the ratios of another event are measured against. It is that of the whole recording, whatever is selected.
 * @typedef {object} RatioScale
 * @property {string} event
 * @property {string} name Such as "instructions per cycles".
 * @property {number} factor What a ratio of weights is multiplied by, to be in those units.
 * @property {number} whole
 * @property {number} samplesPerWeight The other event's samples for each unit of weight.
 */
/**
 * A tree of stacks. Node 0 is the root, whose frame is not read, and a node comes after its parent.
 * @typedef {object} Profile
 * @property {Frame[]} frames
 * @property {Uint32Array} parent
 * @property {Uint32Array} frame
 * @property {Float64Array} weight Of the stacks that end at each node.
 * @property {Float64Array} samples
 * @property {Float64Array} [joined] The part of the weight whose stacks were cut, and completed from others.
 * @property {Quantity} quantity
 * @property {{weight: Float64Array, samples: Float64Array}} [before] Of a differential; the weights are scaled.
 * @property {{weight: Float64Array, samples: Float64Array, scale: RatioScale}} [other] The event whose ratio colours it.
 * @property {Uint8Array} [verdicts] By node: that on its total, plus 4 times that on its self weight.
 * @property {{total: Float32Array, self: Float32Array}} [margins] By node, like a frame's; 0 where nothing changed.
 * @property {boolean} [judgesNoise] Whether the verdicts come from a test.
 * @property {Uint32Array} [colors] By node, if the frame does not decide.
 * @property {boolean} [isWall] Boxes are coloured by whether they mostly waited.
 * @property {boolean} [isChronological] Children are in the order of time, and may repeat.
 * @property {boolean} [isReversed] Stacks start at their leaves.
 * @property {boolean} [lacksFunctions] The lightest functions are not even among the frames.
 */
/**
 * The caption and the options of drawing.
 * @typedef {object} Facts
 * @property {string} title
 * @property {string[]} lines
 * @property {string} health
 * @property {boolean} isHealthy
 * @property {[string, number][]} legend
 * @property {string} howToRead
 * @property {string[]} [command] The words of the command that drew it, without those for the output.
 * @property {RatioScale} [ratio]
 * @property {number} fewSamples
 * @property {boolean} reverse
 * @property {boolean} growsUp
 * @property {number} rowHeight
 * @property {number} fontSize
 */

// What is measured of each node. Only a differential has the three that follow SAMPLES, and only wall time the last.
export const WEIGHT = 0, SAMPLES = 1, BEFORE = 2, SAMPLES_BEFORE = 3, COMBINED = 4, WAITING = 5;
// A profile with another event is no differential, and has these in the same places.
export const OTHER = 2, OTHER_SAMPLES = 3;
// Only a profile with joined stacks has their weight.
export const JOINED = 6;
// The verdicts on a difference.
export const NOISE = 0, SMALL = 1, CHANGED = 2;

/** @param {string} name @param {string} kind @param {number} color @returns {Frame} */
export function plainFrame(name, kind, color) {
	return {name, module: '', kind, isCode: false, isLibrary: false, inlined: false, color};
}
