/** Ends the cause of a dead letter whose event took effect, but for the lines that the cause names. */
export const OTHER_LINES_BOOKED = ' (the other lines were booked)';

/** Leaves room for that ending in a letter's cause. */
const MAX_FAULTS_LENGTH = 1900;

export function withOtherLinesBooked(faults: string): string {
  return faults.slice(0, MAX_FAULTS_LENGTH) + OTHER_LINES_BOOKED;
}
