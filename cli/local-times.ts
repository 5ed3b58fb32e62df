import type { Command } from 'commander';
import { LocalTime } from '../domain/local-time';

/** Runs before a command's action, and turns its local times into epoch milliseconds by the `timeZone` setting. */
export async function resolveLocalTimes(action: Command): Promise<void> {
  let timeZone: string | undefined;
  for (const [name, value] of Object.entries(action.opts())) {
    if (!(value instanceof LocalTime)) continue;
    timeZone ??= await publishedTimeZone();
    action.setOptionValue(name, value.in(timeZone));
  }
}

async function publishedTimeZone(): Promise<string> {
  const { namesDeployment, withConnection } = await import('../client/connect.js');
  const { publishedSettings } = await import('../client/admin/settings.js');
  // An import's dry run works with no deployment.
  return namesDeployment() ? (await withConnection(publishedSettings)).timeZone : 'UTC';
}
