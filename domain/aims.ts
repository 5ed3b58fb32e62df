/** What the four health figures should stay below. */
export const AIMS = { conflictRate: 0.003, syncLatencySeconds: 90, stranded: 0, driftRatio: 0.01 };
