import { z } from 'zod';
import { lotDetail, owedOn } from '../../../client/queries/auctions';
import { listHolders } from '../../../client/queries/holders';
import { getOrder, listOrders, resolveDoubt } from '../../../client/queries/orders';
import { withShippedFrom } from '../../../client/queries/shipped-from';
import { rejectionReasons } from '../../../client/reports/oversold';
import { decimalsOf } from '../../../domain/money';
import { type LotView, lotsPageQuery } from '../../../schemas/queries/auctions';
import { holders, orderRejectionReasons } from '../../../schemas/queries/order-views';
import * as answers from '../answers';
import { limit, name, read, signed, write } from '../route';

const doubt = {
  channel: name,
  orderId: name,
  lineId: name.optional().describe('Without it, every line of the order that is in doubt.'),
  ...signed,
};

export const salesRoutes = [
  read('/v1/order', {
    id: 'getOrder',
    summary: 'An order, with its lines, outcomes and events.',
    input: { channel: name, orderId: name },
    answer: answers.order,
    handle: async (gateway, { channel, orderId }) =>
      withShippedFrom(gateway, await getOrder(gateway, channel, orderId)),
  }),
  read('/v1/order/rejections', {
    id: 'getOrderRejections',
    summary: "Why an order's lines were rejected, in the words of the oversold report.",
    input: { channel: name, orderId: name },
    answer: orderRejectionReasons,
    handle: async (gateway, { channel, orderId }) => ({
      rejections: await rejectionReasons(gateway, await getOrder(gateway, channel, orderId)),
    }),
  }),
  read('/v1/orders', {
    id: 'listOrders',
    summary: 'The orders that hold stock.',
    input: {
      only: z.enum(['open', 'stranded', 'doubted', 'unmatched']).default('open'),
      after: z.string().optional(),
      limit: limit(100, 1000),
    },
    answer: answers.orderPage,
    handle: (gateway, { after, ...page }) => listOrders(gateway, { ...page, cursor: after }),
  }),
  read('/v1/orders/holding', {
    id: 'listOrdersHolding',
    summary: 'The open orders that reserve a SKU, the newest first. It reads every open order, so do not poll it.',
    input: { sku: name, limit: limit(100, 1000) },
    answer: holders,
    handle: listHolders,
  }),
  write('/v1/order/keep', {
    id: 'keepDoubtedLine',
    summary: 'Keep a line that is in doubt backordered.',
    input: doubt,
    answer: answers.resolvedDoubt,
    handle: (gateway, request) => resolveDoubt(gateway, 'keep', request),
  }),
  write('/v1/order/reject', {
    id: 'rejectDoubtedLine',
    summary: 'Reject a line that is in doubt, so that its channel refunds it.',
    input: doubt,
    answer: answers.resolvedDoubt,
    handle: (gateway, request) => resolveDoubt(gateway, 'reject', request),
  }),
  read('/v1/lot', {
    id: 'getLot',
    summary: 'A lot, with its bids and audit trail.',
    input: { lotId: name },
    answer: answers.lot,
    handle: (gateway, { lotId }) => lotDetail(gateway, lotId).then(withMoney),
  }),
  read('/v1/lots', {
    id: 'listLots',
    summary: 'Lots, in the order of their ids.',
    input: { after: name.optional(), limit: limit(100, 400) },
    answer: answers.lotPage,
    async handle({ queries }, { after = null, limit: most }) {
      const found = await queries.askPartition(lotsPageQuery, 0, { after, limit: most + 1 });
      const lots = found.slice(0, most).map(withMoney);
      return { lots, next: found.length > most ? (lots.at(-1)?.lotId ?? null) : null };
    },
  }),
];

function withMoney<L extends LotView>(lot: L): L & { decimals: number; owed: number } {
  return { ...lot, decimals: decimalsOf(lot.currency), owed: owedOn(lot) };
}
