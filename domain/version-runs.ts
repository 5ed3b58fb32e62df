/**
 * A restored ledger may not know which versions were published after its backup. It then starts a new run of versions
 * above the time in milliseconds. No SKU changes a thousand times a second, so no earlier run can have got that far.
 */
const RUN_STEP = 1000;
/** September 2001 as a time, and more than any SKU reaches by counting from 1. */
const LOWEST_FLOOR = 10 ** 12;

/** The first version of the new run is one more than this. */
export function versionFloorAfter(time: number): number {
  return (Math.floor(Math.max(time, LOWEST_FLOOR) / RUN_STEP) + 1) * RUN_STEP;
}

export function startsRun(version: number): boolean {
  return version > LOWEST_FLOOR && version % RUN_STEP === 1;
}
