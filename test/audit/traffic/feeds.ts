import { newOrder } from './orders';
import { MINUTE_MS, type Script, type Story } from './script';

/** How a warehouse tells that it has taken an order off its stock: as a pick, as a loss, or by a lower count. */
type Feed = 'pick' | 'loss' | 'count';

/** Nothing in the settings says how the last two report, so what they take off is only in doubt. */
export const FEED_STORIES: Story[] = [
  { weight: 1, common: true, level: 2, tell: (script) => sellOut(script, 'east', 'pick') },
  { weight: 1, level: 2, tell: (script) => sellOut(script, 'east', 'loss') },
  { weight: 1, level: 2, tell: (script) => sellOut(script, 'west', 'count') },
];

export const NET_COUNT_STORY: Story = { weight: 1, level: 2, tell: (script) => sellOut(script, '3pl', 'count') };

/**
 * A new SKU's orders come to exactly its stock, and the warehouse takes each off before it ships. So no line is ever
 * really short, and one that is rejected shows that some units were taken off twice.
 */
function sellOut(script: Script, warehouse: string, feed: Feed): void {
  const { random } = script;
  const sku = script.id(feed);
  // No two sets of these have the same sum. A count that agreed with the book by chance would rightly end the doubt.
  const sizes = [1, 2, 4];
  const quantities = Array.from(
    { length: random.between(2, 3) },
    () => sizes.splice(random.between(0, sizes.length - 1), 1)[0],
  );
  let level = quantities.reduce((sum, quantity) => sum + quantity);
  let at = script.now - MINUTE_MS;
  script.count(sku, warehouse, level, at);

  const lives = quantities.map((quantity) => {
    const order = { ...newOrder(script, 'covered'), lines: [{ sku, quantity }] };
    const takeOff = () => {
      level -= quantity;
      if (feed === 'count') script.count(sku, warehouse, level, at);
      else script.increment(sku, warehouse, -quantity, at, feed === 'pick' ? feed : undefined);
    };
    const ending = feed === 'pick' && random.chance(0.25) ? 'cancelled' : 'shipped';
    const close = () => script.orderEvent(ending, { ...order, reference: 'first', warehouse }, at);
    return [() => script.orderEvent('placed', order, at), takeOff, close].slice(0, random.between(2, 3));
  });

  const goOn = () => {
    for (let steps = random.between(1, 5); steps > 0; steps--) {
      const unfinished = lives.filter((life) => life.length > 0);
      if (unfinished.length === 0) return;
      at += 1000;
      random.pick(unfinished).shift()();
    }
    script.later(goOn);
  };
  script.later(goOn);
}
