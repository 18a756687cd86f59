// Random numbers, from the browser's own source.

/** A seed for one of Python's generators. */
export const randomSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];

/** A name that no other tab will pick, for something that is to be stored. */
export const newId = () => `${randomSeed()}-${randomSeed()}`;
