import { checkKits } from './checks/kits';
import { checkLots } from './checks/lots';
import { checkOrders } from './checks/orders';
import { checkListings, checkMail, checkRefunds, type Outside } from './checks/outside';
import { checkRenames } from './checks/renames';
import { checkAvailability, checkBalances, checkDeadLetters, checkIncoming, checkStock } from './checks/stock';
import { Expectations } from './expected';
import type { Shelf } from './expected/shelf';
import { type Finding, Findings } from './findings';
import type { Live } from './live';
import { Output } from './output';
import type { Settings } from './traffic/traffic';

export type Ending = {
  /** The settings that were applied last. */
  settings: Settings;
  /** Every timer that was due by this time has had the chance to fire, and no other is near. */
  now: number;
  /** Some stock reached the ledger only when it was sent again, so a line may have been rejected for want of it. */
  stockWasLate?: boolean;
  /** A backup was restored, so versions may jump, and later input had its outcomes and settlements a second time. */
  restored?: boolean;
  /** Set if connectors ran. */
  outside?: Outside;
};

/** What a check is given. The shelves are by `sku/warehouse`. */
export type Evidence = Ending & { expected: Expectations; shelves: Map<string, Shelf>; output: Output; live: Live };

const CHECKS: ((evidence: Evidence, findings: Findings) => void)[] = [
  checkDeadLetters,
  checkStock,
  checkIncoming,
  checkOrders,
  checkLots,
  checkBalances,
  checkAvailability,
  checkKits,
  checkRenames,
];
const OUTSIDE_CHECKS = [checkListings, checkRefunds, checkMail];

/** Compares what went in with what came out. It shares no code with the product. */
export class Auditor {
  readonly expected = new Expectations();
  private readonly findings = new Findings();
  private readonly output = new Output(this.findings);

  static topics(settings: Settings): string[] {
    const availability = Object.keys(settings.channels).map((channel) => `availability.${channel}`);
    return [
      'ledger.changes',
      'orders.outcomes',
      'auction.settlements',
      'notifications',
      'dead-letters',
      ...availability,
    ];
  }

  /** Give it every committed record of `topics`, with each partition's in order. */
  read(topic: string, bytes: Buffer): void {
    this.output.read(topic, bytes);
  }

  finish(live: Live, ending: Ending): Finding[] {
    const { expected, output } = this;
    const findings = new Findings();
    const rejected = (key: string) => output.outcomes.of(key).at(-1) === 'rejected';
    const shelves = expected.shelves(ending.settings.warehouses, ending.now, rejected);
    for (const check of [...CHECKS, ...(ending.outside ? OUTSIDE_CHECKS : [])]) {
      check({ ...ending, expected, shelves, output, live }, findings);
    }
    return [...this.findings.all, ...findings.all];
  }
}
