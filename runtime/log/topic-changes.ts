import type { TopicSpec } from './log';

/** The settings in a spec that the topic does not have. */
export function wrongSettings(spec: TopicSpec, actual: TopicSpec['config']): [string, string][] {
  return Object.entries(spec.config).filter(([setting, value]) =>
    // A higher limit does no harm, and the topic may hold records that need it.
    setting === 'max.message.bytes' ? Number(actual[setting] ?? 0) < Number(value) : actual[setting] !== value,
  );
}

export function creationSentence(name: string, partitions: number): string {
  return `Create the topic ${name} with ${partitions} partition${partitions === 1 ? '' : 's'}.`;
}

export function settingSentence(name: string, [setting, value]: readonly [string, string]): string {
  return `Set ${setting} of the topic ${name} to ${value}.`;
}
