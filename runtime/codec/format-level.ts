import { misconfigured } from '../errors';

/**
 * The newest format level that this release reads and writes. A deployment has a level of its own, which `apply` raises
 * once no older replica is running, as Kafka does with `metadata.version`. Until then every replica writes at the
 * deployment's level, so that the older ones can read it. Each row, pack and backup says at which level it was written.
 */
export const FORMAT_LEVEL = 2;

/** Returns the level of something that is stored, unless a later release wrote it. */
export function readableLevel(level: number, what: string): number {
  if (level >= 1 && level <= FORMAT_LEVEL) return level;
  throw misconfigured(`${what} has format ${level}, and this release reads up to ${FORMAT_LEVEL}; upgrade Stockline`);
}

/** Ends the refusal of anything that the deployment's level cannot store yet. */
export const FINISH_UPGRADE = 'finish the upgrade: replace every older replica, and run "stockline apply" again';
