import { unavailable } from '../runtime/errors';
import type { LogAccess } from '../runtime/log/log';
import { groupOf } from '../runtime/topic';

// A question for a service that is not running would wait in case it is only restarting. These tell at once.

export async function isRunning({ log }: Pick<LogAccess, 'log'>, service: string): Promise<boolean> {
  return (await log.members(groupOf(service))).length > 0;
}

export async function requireRunning(source: LogAccess, service: string): Promise<void> {
  if (!(await isRunning(source, service))) throw unavailable(`the ${service} service is not running`);
}
