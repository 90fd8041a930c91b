// Holds the state and the profile, and tells the viewer's parts when they change.

/** @typedef {import('./profile.js').Facts} Facts */
/** @typedef {import('./profile.js').Frame} Frame */
/** @typedef {import('./profile.js').Profile} Profile */
/** @typedef {import('./state.js').State} State */
/** @typedef {{above: HTMLElement, panel: HTMLElement, toolbar: HTMLElement}} Slots */

export class App {
	/** @param {Facts} facts @param {Profile} profile @param {State} state @param {Slots} slots */
	constructor(facts, profile, state, slots) {
		this.facts = facts;
		this.profile = profile;
		this.state = state;
		this.slots = slots;
		/** @type {State[]} */
		this.past = [];
		/** @type {((state: State, previous: State) => void)[]} */
		this.listeners = [];
		/** @type {(() => string[])[]} */
		this.wordSources = [];
		this.isUpdating = false;
		this.isInGesture = false;
		/** Whether the search matches a frame. The viewer sets this and the next four. @type {(frame: Frame) => boolean} */
		this.matches = () => false;
		/** The options that reshape as the viewer does. @type {() => string[]} */
		this.commandWords = () => [];
		/** Called before the listeners. @type {(isNewStep: boolean) => void} */
		this.prepare = () => {};
		/** Called after them. @type {() => void} */
		this.draw = () => {};
		/** Called instead, if the change that ends a gesture changes nothing. @type {() => void} */
		this.endGesture = () => {};
	}

	/** @returns {{name: string, module: string} | null} */
	get selectedFunction() {
		const [name, module = ''] = this.state.selected;
		return name === undefined ? null : {name, module};
	}

	/** @param {Profile} profile */
	setProfile(profile) {
		this.profile = profile;
		if (!this.isUpdating) this.draw();
	}

	/**
	 * @param {Partial<State>} changes
	 * @param {{transient?: boolean}} [options] Transient changes, as of a drag, make one step of undo with the change that ends them.
	 */
	update(changes, {transient = false} = {}) {
		const state = {...this.state, ...changes}, differs = JSON.stringify(state) !== JSON.stringify(this.state);
		const isNewStep = differs && !this.isInGesture;
		this.isInGesture = transient && (differs || this.isInGesture);
		if (isNewStep) this.past.push(this.state);
		if (differs) this.enter(state, isNewStep);
		else if (!transient) this.endGesture();
	}

	undo() {
		const state = this.past.pop();
		this.isInGesture = false;
		if (state) this.enter(state, false);
	}

	/** @param {State} state @param {boolean} isNewStep */
	enter(state, isNewStep) {
		const previous = this.state;
		this.state = state;
		this.prepare(isNewStep);
		this.isUpdating = true;
		try {
			for (const listener of this.listeners) listener(state, previous);
		} finally {
			this.isUpdating = false;
		}
		this.draw();
	}

	/** Listeners are also called once at the start, after mounting. @param {(state: State, previous: State) => void} listener */
	onChange(listener) {
		this.listeners.push(listener);
	}

	/** @param {() => string[]} source Gives unquoted words, which follow `facts.command`. */
	addCommandWords(source) {
		this.wordSources.push(source);
	}
}
