import type { Context } from '../../domain/service';
import { toUnits } from '../../runtime/codec/quantity';
import { type Answer, answer } from '../../runtime/query';
import { scanPage } from '../../runtime/table';
import { holderPageQuery } from '../../schemas/queries/orders';
import { eachPartRequest } from './kits';
import { activeTable } from './order-index';
import { summaryOf } from './views';

/** A question is answered between two batches, so it reads few orders. */
const ORDERS_PER_QUESTION = 200;

/** Orders are not kept by SKU, which would cost each of them a write. They are read through when a person asks. */
export function holderAnswer(context: Context): Answer {
  return answer(holderPageQuery, ({ skus, after }) => {
    const { page, next } = scanPage(context.rows(activeTable), { after, limit: ORDERS_PER_QUESTION });
    const orders = page.flatMap(([, order]) => {
      let held = 0;
      eachPartRequest(order, (_asked, sku, units) => {
        if (skus.includes(sku)) held += units;
      });
      return held > 0 ? { ...summaryOf(order), units: toUnits(held) } : [];
    });
    return { orders, next };
  });
}
