import { iso, type Script, type Story } from './script';

export const KIT_PREFIX = 'kit-';
const KITS = 6;

export const KIT_STORIES: Story[] = [
  { weight: 2, common: true, level: 2, tell: define },
  { weight: 1, level: 2, tell: cycle },
];

/** A few SKUs keep changing what they stand for. Each holds only the busy SKUs and those below it, so none makes a cycle. */
function define(script: Script): void {
  const { random } = script;
  const number = random.between(0, KITS - 1);
  const inner = () => (number > 0 && random.chance(0.4) ? KIT_PREFIX + random.between(0, number - 1) : script.sku());
  const components = () =>
    Array.from({ length: random.between(1, 3) }, () => ({ sku: inner(), quantity: random.between(1, 2) }));
  const fields = random.chance(0.7)
    ? { components: components() }
    : random.pick([{ sameAs: inner() }, { tracked: false }, {}]);
  // No two records have one time, so the newest is the same in any order of arrival.
  const updatedAt = iso(Date.UTC(2020, 0) + Number(script.id('').slice(1)));
  script.add('catalog.skus', { sku: KIT_PREFIX + number, ...fields, updatedAt });
}

function cycle(script: Script): void {
  const eventId = script.id('cycle');
  script.add('catalog.skus', { eventId, sku: eventId, sameAs: eventId });
}
