import type { TopicProgress } from '../../../connectors/kit/progress';
import type { LogPosition } from '../../../runtime/log/log';
import type { Range } from '../../../runtime/log/ranges';
import { closedLettersTopic, deadLettersTopic, type Topic } from '../../../runtime/topic';
import { actionsTopic } from '../../../schemas/topics/actions';
import { alerts } from '../../../schemas/topics/outbound';
import { orderRejections } from '../../../schemas/topics/rejections';
import { auctionSettlements } from '../../../schemas/topics/settlement';

/** The first record of an inbound partition that the backup may not reflect. */
export type InputPosition = LogPosition & Readonly<{ topicId: string }>;

export type Manifest = Readonly<{
  takenAt: number;
  partitions: number;
  settings: unknown;
  input: InputPosition[];
  /** From format 2: what the outcomes topic held, and how far each channel's connector had read it. */
  output?: Range[];
  connectors?: Record<string, TopicProgress>;
}>;

export type Summary = Readonly<{ takenAt: string; partitions: number }>;

/** The topics whose records are copied as they are. */
export const COPIED_RECORDS = [deadLettersTopic, closedLettersTopic, actionsTopic];

/** The public topics that are copied whole. Outcomes and notifications have rules of their own. */
export const COPIED_OUTPUT: readonly Topic<unknown>[] = [orderRejections, auctionSettlements, alerts];
