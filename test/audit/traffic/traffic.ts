import type { Event } from '../../../client/topics/send';
import type { Random } from '../random';
import { AUCTION_STORIES } from './auctions';
import { DELIVERY_STORIES } from './deliveries';
import { FEED_STORIES, NET_COUNT_STORY } from './feeds';
import { KIT_ORDER_STORIES } from './kit-orders';
import { KIT_STORIES } from './kits';
import { ORDER_STORIES } from './orders';
import { RENAME_STORIES } from './renames';
import { MINUTE_MS, Script, type Story } from './script';
import { STOCK_STORIES } from './stock';

const REMEMBERED_EVENTS = 500;

export type Settings = ReturnType<typeof settingsWith>;

/** `net` adds a warehouse that counts only what is not yet ordered. */
export function settingsWith({ minUnits = 0, outlet = false, staleCounts = 'discard', net = true }) {
  return {
    channels: { web: {}, amazon: {}, ...(outlet && { outlet: {} }) },
    warehouses: {
      east: {},
      west: {},
      depot: {},
      ...(net && { '3pl': { counts: 'net' } }),
    },
    buffer: { minUnits, percent: 0, syncCover: 0 },
    staleCounts,
  };
}

/**
 * A seller's mixed input, with too little stock for the orders, and with repeats. Each batch must be acknowledged
 * before the next is asked for, and its orders must not overtake its stock, because later events build on earlier ones.
 */
export class Traffic {
  /** The deployment's. No story is begun that needs a higher one. */
  formatLevel = Infinity;
  private readonly script: Script;
  private readonly recent: Event[] = [];
  private readonly mix: Story[];

  constructor(
    private readonly random: Random,
    skus: number,
    private readonly settings: Settings,
  ) {
    this.script = new Script(random, skus);
    const stories = [
      ...STOCK_STORIES,
      ...ORDER_STORIES,
      ...FEED_STORIES,
      ...KIT_STORIES,
      ...KIT_ORDER_STORIES,
      ...RENAME_STORIES,
      ...DELIVERY_STORIES,
      ...('3pl' in settings.warehouses ? [NET_COUNT_STORY] : []),
      ...AUCTION_STORIES,
      { weight: 3, common: true, tell: () => this.repeat() },
    ];
    // Auctions have one partition and snapshots are broadcast, so a large seller has few of them for its size.
    const scale = skus > 100 ? 40 : 1;
    this.mix = stories.flatMap((story) => Array(story.weight * (story.common ? scale : 1)).fill(story));
  }

  /** At least `size` events, with whatever follows from the earlier ones. */
  next(size: number, now: number): Event[] {
    const { script, random } = this;
    Object.assign(script, { now, batch: [] });
    if (this.recent.length === 0) this.open();
    for (const sequel of script.sequels.splice(0)) {
      if (random.chance(0.5)) sequel();
      else script.later(sequel);
    }
    while (script.batch.length < size) {
      const { level = 1, tell } = random.pick(this.mix);
      if (level <= this.formatLevel) tell(script);
    }
    this.recent.push(...script.batch);
    this.recent.splice(0, this.recent.length - REMEMBERED_EVENTS);
    return script.batch;
  }

  /** No line is rejected until every warehouse has reported something. */
  private open(): void {
    const { script } = this;
    for (const name of Object.keys(this.settings.warehouses)) script.count('opening', name, 0, script.now - MINUTE_MS);
  }

  private repeat(): void {
    if (this.recent.length > 0) this.script.batch.push(this.random.pick(this.recent));
  }
}
