import type { Auditor, Ending } from '../../audit/auditor';
import type { Faults } from '../faults';
import type { Operator } from '../operator';
import type { World } from '../world';
import { BAD_RECORDS } from './bad-records';
import { LOST_INPUT } from './lost-input';
import { LOST_STATE } from './lost-state';

export type Scene = {
  world: World;
  faults: Faults;
  operator: Operator;
  expected: Auditor['expected'];
  /** What the auditor must allow for, because something was truly lost. */
  allowances: Pick<Ending, 'stockWasLate' | 'restored'>;
  /** Sends some rounds of traffic, under the faults that heal by themselves. */
  trade(rounds: number): Promise<void>;
  /** Sends again all that has been sent to a topic. */
  repeat(topic: string): Promise<void>;
};

/** A fault that needs an operator, from its start to its way out. It comes part-way through a seed's traffic. */
export type Incident = (scene: Scene) => Promise<void>;

export const INCIDENTS: Record<string, Incident> = { ...LOST_INPUT, ...LOST_STATE, ...BAD_RECORDS };
