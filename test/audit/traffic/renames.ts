import { newOrder } from './orders';
import { iso, MINUTE_MS, type Script, type Story } from './script';

const NEW = '-renamed';

export const RENAME_STORIES: Story[] = [{ weight: 2, level: 2, tell: rename }];

/** The auditor keeps a renamed SKU's books under its first name, as if there had been no other. */
export function firstName(sku: string): string {
  return sku.endsWith(NEW) ? sku.slice(0, -NEW.length) : sku;
}

/** A SKU is renamed in the middle of its orders, and from then on everyone uses either name. No line is ever short. */
function rename(script: Script): void {
  const { random } = script;
  const old = script.id('old');
  let [level, at, renamed] = [9, script.now - MINUTE_MS, false];
  const name = () => (renamed && random.chance(0.5) ? old + NEW : old);
  const move = (delta: number, kind?: string) => {
    level += delta;
    script.increment(name(), 'east', delta, at, kind);
  };
  script.count(old, 'east', level, at);

  const life = () => {
    const quantity = random.between(1, 3);
    const order = { ...newOrder(script, 'covered'), lines: [] };
    const place = () => {
      order.lines = [{ sku: name(), quantity }];
      script.orderEvent('placed', order, at);
    };
    const ship = () => script.orderEvent('shipped', { ...order, reference: 'first', warehouse: 'east' }, at);
    if (random.chance(0.5)) return [place, () => move(-quantity, 'pick'), ship].slice(0, random.between(2, 3));
    const shipUnpicked = () => {
      level -= quantity;
      ship();
    };
    return [place, random.pick([shipUnpicked, () => script.orderEvent('cancelled', order, at)])];
  };
  const recount = () => script.count(name(), 'east', level, at);
  const define = () => {
    renamed = true;
    script.add('catalog.skus', { sku: old, sameAs: old + NEW, updatedAt: iso(script.now) });
  };
  const lives = [life(), life(), life(), [() => move(1), recount, () => move(2), recount], [define]];

  const goOn = () => {
    for (let steps = random.between(1, 5); steps > 0; steps--) {
      const unfinished = lives.filter((steps) => steps.length > 0);
      if (unfinished.length === 0) return;
      at += 1000;
      random.pick(unfinished).shift()();
    }
    script.later(goOn);
  };
  script.later(goOn);
}
