/** docs/testing.md says when each fails. */
export type Check =
  | 'lost'
  | 'doubled'
  | 'oversold'
  | 'refunded'
  | 'versions'
  | 'availability'
  | 'balances'
  | 'picks'
  | 'incoming'
  | 'auctions'
  | 'listings'
  | 'refunds'
  | 'mail'
  | 'halt'
  | 'verify'
  | 'drain'
  | 'leak'
  | 'crash';

export type Finding = { check: Check; message: string };

export class Findings {
  readonly all: Finding[] = [];

  report(check: Check, message: string): void {
    this.all.push({ check, message });
  }

  same(check: Check, what: string, found: unknown, due: unknown): void {
    if (found !== due) this.report(check, `${what}: found ${found}, expected ${due}`);
  }

  /** Too many is `doubled`, and too few is `lost`. */
  exactly(what: string, found: number, due: number): void {
    this.same(found > due ? 'doubled' : 'lost', what, found, due);
  }
}
