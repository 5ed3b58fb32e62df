import { Counter } from 'prom-client';

export const entriesArchived = new Counter({
  name: 'stockline_changelog_entries_total',
  help: 'Ledger entries written to the history files.',
  registers: [],
});

export const rebuilds = new Counter({
  name: 'stockline_changelog_rebuilds_total',
  help: 'History files that were found damaged while in use, and were built again.',
  registers: [],
});
