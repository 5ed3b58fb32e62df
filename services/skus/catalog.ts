import { isDeepStrictEqual } from 'node:util';
import { Counter, Gauge } from 'prom-client';
import type { Context } from '../../domain/service';
import { answer } from '../../runtime/query';
import { type Handlers, timer } from '../../runtime/service';
import type { Definition } from '../../schemas/messages/definition';
import { ledgerBulk, ledgerLive } from '../../schemas/messages/ledger';
import { type Description, type SkuMessage, type SkusMessage, skusLive } from '../../schemas/messages/skus';
import { catalogQuery, waitingSkusQuery } from '../../schemas/queries/skus';
import { DEFINITIONS_KEY, isOlder, openDefinitions } from './definitions/definitions';
import { entryView } from './entry-view';
import { listAnswers } from './lists';
import { backlogTable, declaredTable, type Entry, entryTable, ONLY_ROW, waitingTable } from './tables';

const RELEASE_AT_ONCE = 1000;

export const skusCreated = new Counter({
  name: 'stockline_skus_created_total',
  help: 'SKUs added to the catalogue.',
  registers: [],
});
export const skusWaiting = new Gauge({
  name: 'stockline_skus_waiting',
  help: 'SKUs that have stock, and are not published until the catalogue names them.',
  registers: [],
});

function blankEntry(revision: number): Entry {
  return { revision, name: null, terms: null, updatedAt: null, definition: null, flattened: null, removed: false };
}

function isPresent(entry: Entry | undefined): boolean {
  return entry?.removed === false;
}

export function openCatalog(context: Context): Handlers<SkusMessage> {
  const entries = context.rows(entryTable);
  const waiting = context.rows(waitingTable);
  const declared = context.rows(declaredTable);
  const definitions = openDefinitions(context);
  const backlogRows = context.rows(backlogTable);
  const backlog = backlogRows.get(ONLY_ROW) ?? { skus: 0, releaseAt: null };
  let created = 0;

  function changeBacklog(skus: number): void {
    backlog.skus += skus;
    backlogRows.put(ONLY_ROW, backlog);
  }

  function noteCreated(sku: string): void {
    created++;
    stopWaiting(sku);
  }

  function stopWaiting(sku: string): void {
    if (backlog.skus === 0 || waiting.get(sku) === undefined) return;
    waiting.delete(sku);
    changeBacklog(-1);
  }

  function want(sku: string, inbox: typeof ledgerLive): void {
    let entry = entries.get(sku);
    if (!isPresent(entry) && context.settings.newSkus === 'create') {
      entry = blankEntry((entry?.revision ?? 0) + 1);
      entries.put(sku, entry);
      noteCreated(sku);
    }
    if (entry && !entry.removed) tellLedger(inbox, sku, entry);
    else if (waiting.get(sku) === undefined) {
      waiting.put(sku, context.now);
      changeBacklog(1);
    }
  }

  function onDescribed(description: Description): void {
    const { sku } = description;
    if (isOlder(description, entries.get(sku))) return;
    if (description.definition === null && !declared.get(sku)) {
      store(description, null);
      return;
    }
    declared.put(sku, true);
    context.send(skusLive, DEFINITIONS_KEY, { type: 'declared', description, origin: context.origin() });
  }

  function onReflattened({ sku, flattened }: SkuMessage<'reflattened'>): void {
    const entry = entries.get(sku);
    if (entry) store({ sku, ...entry }, flattened);
  }

  function store(
    { sku, name, terms, updatedAt, definition, removed }: Description,
    flattened: Definition | null,
  ): void {
    const before = entries.get(sku);
    // A catalogue that is sent whole every night must not rewrite the ledger.
    const news =
      before?.removed !== removed ||
      !isDeepStrictEqual(before.terms, terms) ||
      !isDeepStrictEqual(before.flattened, flattened);
    const entry = {
      revision: (before?.revision ?? 0) + Number(news),
      name,
      terms,
      updatedAt,
      definition,
      flattened,
      removed,
    };
    entries.put(sku, entry);
    if (removed) stopWaiting(sku);
    else if (!isPresent(before)) noteCreated(sku);
    if (news) tellLedger(ledgerLive, sku, entry);
  }

  function tellLedger(inbox: typeof ledgerLive, sku: string, { revision, terms, flattened, removed }: Entry): void {
    context.send(inbox, sku, { type: 'catalogued', sku, revision, terms, definition: flattened, removed });
  }

  function planRelease(): void {
    const wanted = backlog.skus > 0 && context.settings.newSkus === 'create';
    if (wanted === (backlog.releaseAt !== null)) return;
    backlog.releaseAt = wanted ? context.now : null;
    backlogRows.put(ONLY_ROW, backlog);
  }

  function release(): void {
    for (const [sku] of waiting.scan({ limit: RELEASE_AT_ONCE })) want(sku, ledgerBulk);
    planRelease();
  }

  return {
    handle: (message) => {
      switch (message.type) {
        case 'wantedLive':
          return want(message.sku, ledgerLive);
        case 'wantedInBulk':
          return want(message.sku, ledgerBulk);
        case 'described':
          return onDescribed(message);
        case 'declared':
          return definitions.onDeclared(message);
        case 'accepted':
          return store(message.description, message.flattened);
        case 'reflattened':
          return onReflattened(message);
      }
    },
    finish(): void {
      const count = created;
      created = 0;
      context.afterCommit(() => skusCreated.inc(count));
    },
    onSettings: planRelease,
    timers: [timer({ table: backlogTable, fire: release }), ...definitions.timers],
    answers: [
      ...listAnswers(context),
      answer(catalogQuery, ({ sku }) => {
        const entry = entries.get(sku);
        return entry && !entry.removed ? entryView(sku, entry) : null;
      }),
      answer(waitingSkusQuery, (page) => waiting.scan(page).map(([sku, since]) => ({ sku, since }))),
    ],
    measure: () => skusWaiting.inc(backlog.skus),
  };
}
