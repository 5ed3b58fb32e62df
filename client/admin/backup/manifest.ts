import type { LogPosition } from '../../../runtime/log/log';
import { closedLettersTopic, deadLettersTopic } from '../../../runtime/topic';

/** The first record of an inbound partition that the backup may not reflect. */
export type InputPosition = LogPosition & Readonly<{ topicId: string }>;

export type Manifest = Readonly<{ takenAt: number; partitions: number; settings: unknown; input: InputPosition[] }>;

export type Summary = Readonly<{ takenAt: string; partitions: number }>;

export const DEAD_LETTER_TOPICS = [deadLettersTopic, closedLettersTopic];
