import type { Environment, Service } from '../../domain/service';
import { sum } from '../../domain/sum';
import { StocklineError } from '../../runtime/errors';
import { answer } from '../../runtime/query';
import type { Consumer, Position } from '../../runtime/service';
import { cachePath } from '../../runtime/store/cache-folder';
import { sleep } from '../../runtime/time/clock';
import {
  historyQuery,
  type Projected,
  pastStockPageQuery,
  pastStockQuery,
  progressQuery,
  seriesQuery,
} from '../../schemas/queries/changelog';
import { lastFallQuery, salesPageQuery, salesQuery, stockLinesQuery } from '../../schemas/queries/reports';
import { ledgerChanges } from '../../schemas/topics/ledger-entry';
import { entriesArchived, rebuilds } from './metrics';
import { Projection } from './projection';
import { entriesPublisher } from './publisher';
import { history, pastStock, pastStockPage } from './questions';
import { lastFall } from './reports/last-fall';
import { salesOf, salesPage } from './reports/sales';
import { stockLines } from './reports/stock-lines';
import { series } from './series';
import type { Walk } from './walk';

const NAME = 'changelog';
const BACKLOGS_BYTES = 96 * 2 ** 20;

function changelog(env: Environment): Consumer {
  const projections = new Map<number, Projection>();
  const owned = (partition: number): Projection => {
    const projection = projections.get(partition);
    if (!projection) throw new StocklineError('unavailable', `partition ${partition} of the changelog has moved`);
    return projection;
  };
  // A report asks every partition at once. Its pages take turns, so that heartbeats and entries get in between them.
  let turn: Promise<unknown> = Promise.resolve();
  const inTurn = <R>(partition: number, upTo: number, question: (walk: Walk) => R): Promise<Projected<R>> => {
    const page = turn.then(() => sleep(env.clock, 0)).then(() => owned(partition).walk(upTo, question));
    turn = page.catch(() => {});
    return page;
  };
  return {
    topic: ledgerChanges,
    standby: true,
    acquire(partition, topicId): Position {
      const path = cachePath(env.dataDir, NAME, partition);
      const projection = new Projection(env, path, { partition, topicId }, () => BACKLOGS_BYTES / projections.size);
      projections.set(partition, projection);
      return projection.position();
    },
    release(partition): void {
      projections.get(partition)?.close();
      projections.delete(partition);
    },
    async handle(pages): Promise<void> {
      for (const page of pages) await projections.get(page.partition)?.take(page);
      // Backlogs fill together. Taking turns spreads the writes, which would otherwise stop all reading for a while.
      const [fullest, ...others] = [...projections.values()].sort((a, b) => b.fullness - a.fullness);
      if (others.length > 0 && sum(others, ({ fullness }) => fullness) >= others.length / 2)
        await fullest?.writeEarly();
    },
    answers: (partition) => [
      answer(progressQuery, () => owned(partition).ask(() => null)),
      answer(historyQuery, (request) => owned(partition).ask((source) => history(source, request))),
      answer(seriesQuery, (request) => owned(partition).ask((source) => series(source, request))),
      answer(pastStockQuery, ({ sku, moment }) =>
        owned(partition).ask((source) => pastStock(source, sku, source.spans(sku), moment)),
      ),
      answer(pastStockPageQuery, ({ after, moment, upTo }) =>
        inTurn(partition, upTo, (walk) => pastStockPage(walk, after, moment)),
      ),
      answer(stockLinesQuery, (request) =>
        inTurn(partition, request.upTo, (walk) => stockLines(walk, request, env.settings())),
      ),
      answer(salesPageQuery, (request) => inTurn(partition, request.upTo, (walk) => salesPage(walk, request))),
      answer(salesQuery, ({ sku, period }) =>
        owned(partition).ask((source) => salesOf(source, sku, source.spans(sku), period)),
      ),
      answer(lastFallQuery, ({ sku, time }) => owned(partition).ask((source) => lastFall(source, sku, time))),
    ],
  };
}

export const service: Service = {
  name: NAME,
  consumers: (env) => [changelog(env)],
  optional: { service: entriesPublisher, isOn: ({ publishEntries }) => publishEntries },
  metrics: [entriesArchived, rebuilds],
};
