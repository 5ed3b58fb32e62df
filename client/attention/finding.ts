import type { Settings } from '../../domain/settings';
import type { Connection } from '../../runtime/service';
import type { AttentionItem } from '../../schemas/queries/attention-views';

/** How many of each kind are looked at. One more than this says that there are more. */
export const MAX_FINDINGS = 500;

/**
 * Something that is wrong now. `key` tells it from others of its kind. `episode` changes when it has been mended and
 * has come back, which ends an acknowledgement even if nobody looked in between.
 */
export type Finding = Omit<AttentionItem, 'id' | 'kind' | 'acknowledged'> &
  Readonly<{ key: readonly string[]; episode: string }>;

/** Gives the findings of one kind, the worst first. */
export type Check = (connection: Connection, settings: Settings) => Promise<Finding[]>;
