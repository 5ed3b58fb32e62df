/** Takes a new lot's assets off sale, all of them or none. `domain/all-or-nothing.ts` describes the exchange. */
import { nextSteps } from '../../domain/all-or-nothing';
import { fromUnits } from '../../runtime/codec/quantity';
import { ledgerLive } from '../../schemas/messages/ledger';
import type { Books } from './books';
import type { Lot } from './lot';

export function holdAssets(books: Books, lot: Lot): void {
  // Below format level 2 the ledger knows no groups, and one asset needs none.
  if (lot.assets.length > 1 && books.context.formatLevel >= 2) {
    lot.group = { since: books.context.loggedAt, members: lot.assets.map(({ sku }) => ({ sku, state: 'asked' })) };
  }
  ask(books, lot, lot.assets);
}

/** Takes the ledger's word on one asset. Returns whether all of them are now held for good. */
export function noteAnswer(books: Books, lot: Lot, sku: string, state: 'granted' | 'givingWay'): boolean {
  books.lots.put(lot.lotId, lot);
  if (!lot.group) return state === 'granted' && --lot.unanswered === 0;
  const { members } = lot.group;
  for (const member of members) if (member.sku === sku) member.state = state;
  const steps = nextSteps(members, (member) => member.state);
  for (const member of steps.release) member.state = 'deferred';
  for (const member of steps.askAgain) member.state = 'asked';
  releaseAssets(books, lot.holdId, steps.release);
  const again = new Set(steps.askAgain.map((member) => member.sku));
  ask(
    books,
    lot,
    lot.assets.filter((asset) => again.has(asset.sku)),
  );
  if (members.every((member) => member.state === 'granted')) {
    // The lot opens only when the ledger has answered these confirmations, so that no sale can overtake them.
    lot.group = null;
    ask(books, lot, lot.assets);
  }
  return false;
}

export function releaseAssets({ context }: Books, holdId: string, assets: readonly Readonly<{ sku: string }>[]): void {
  for (const { sku } of assets) context.send(ledgerLive, sku, { type: 'releaseAssets', holdId, sku });
}

function ask({ context }: Books, { holdId, group }: Lot, assets: Lot['assets']): void {
  for (const { sku, quantity } of assets) {
    context.send(ledgerLive, sku, {
      type: 'holdAssets',
      holdId,
      sku,
      quantity: fromUnits(quantity),
      groupSince: group?.since ?? null,
    });
  }
}
