import type { Service } from '../domain/service';

/** Every service by name. Each loads on demand, so that a process pays only for the ones that it runs. */
export const SERVICES: Readonly<Record<string, () => Promise<Service>>> = {
  // Stock
  snapshots: async () => (await import('./snapshots/main.js')).service,
  increments: async () => (await import('./increments/main.js')).service,
  skus: async () => (await import('./skus/main.js')).service,
  ledger: async () => (await import('./ledger/main.js')).service,
  // History
  changelog: async () => (await import('./changelog/main.js')).service,
  // Orders
  orders: async () => (await import('./orders/main.js')).service,
  // Channels
  channels: async () => (await import('./channels/main.js')).service,
  connector: async () => (await import('./connector/main.js')).service,
  // Auctions
  auctions: async () => (await import('./auctions/main.js')).service,
  mailer: async () => (await import('./mailer/main.js')).service,
  // Search reads these services' journals, and only they know their rows. Names come first, so that a SKU is indexed once.
  search: async () =>
    (await import('./search/main.js')).searchService([
      (await import('./skus/indexed.js')).indexed,
      (await import('./ledger/indexed.js')).indexed,
      (await import('./orders/indexed.js')).indexed,
      (await import('./auctions/indexed.js')).indexed,
    ]),
  // The public API
  gateway: async () => (await import('./gateway/main.js')).service,
};
