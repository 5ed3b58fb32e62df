import { StocklineError } from '../runtime/errors';
import { Host, type HostOptions } from '../runtime/host';
import type { Service } from '../schemas/service';
import { parseSettings, type Settings } from '../schemas/settings';
import { allTopics } from '../schemas/topics';
import { SERVICES } from '../services';

export const SERVICE_NAMES: readonly string[] = Object.keys(SERVICES);

export function loadServices(names: readonly string[]): Promise<Service[]> {
  return Promise.all(
    [...new Set(names)].map((name) => {
      const load = Object.hasOwn(SERVICES, name) ? SERVICES[name] : undefined;
      if (load) return load();
      throw new StocklineError(
        'usage',
        `there is no service called "${name}"; choose from ${SERVICE_NAMES.join(', ')}`,
      );
    }),
  );
}

export function startHost(options: Omit<HostOptions<Settings>, 'parseSettings' | 'topics'>): Promise<Host<Settings>> {
  return Host.start({
    ...options,
    parseSettings,
    topics: ({ channels }) => allTopics(channels.map(({ name }) => name)),
  });
}
