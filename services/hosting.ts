import type { Service } from '../domain/service';
import { parseSettings, type Settings } from '../domain/settings';
import { wrongUsage } from '../runtime/errors';
import { Host, type HostOptions } from '../runtime/hosting/host';
import { allTopics } from '../schemas/topics';
import { SERVICES } from '.';

export const SERVICE_NAMES: readonly string[] = Object.keys(SERVICES);

export function checkServiceNames(names: readonly string[]): void {
  const unknown = names.find((name) => !SERVICE_NAMES.includes(name));
  if (unknown === undefined) return;
  throw wrongUsage(`there is no service called "${unknown}"; choose from ${SERVICE_NAMES.join(', ')}`);
}

export function loadServices(names: readonly string[]): Promise<Service[]> {
  checkServiceNames(names);
  return Promise.all(Object.entries(SERVICES).flatMap(([name, load]) => (names.includes(name) ? [load()] : [])));
}

export function startHost(options: Omit<HostOptions<Settings>, 'parseSettings' | 'topics'>): Promise<Host<Settings>> {
  return Host.start({
    ...options,
    parseSettings,
    topics: ({ channels }) => allTopics(channels.map(({ name }) => name)),
  });
}
