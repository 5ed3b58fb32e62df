import { z } from 'zod';
import { DAY_MS } from '../../schemas/values';
import type { Memory, Rejection, RejectionResult } from '../marketplace/marketplace';
import { type Admin, gid } from './admin-api';
import { fetchOrder, type Order } from './order-query';

const PAID = ['PAID', 'PARTIALLY_REFUNDED'];
const userErrors = z.array(z.object({ message: z.string() }));

const CANCEL = {
  query: `mutation Cancel($id: ID!, $note: String!) {
    orderCancel(orderId: $id, reason: INVENTORY, restock: false, staffNote: $note, refundMethod: { originalPaymentMethodsRefund: true }) {
      orderCancelUserErrors { message }
    }
  }`,
  points: 10,
  data: z.object({ orderCancel: z.object({ orderCancelUserErrors: userErrors }) }),
};

const transaction = z.object({
  gateway: z.string().nullable(),
  parentTransaction: z.object({ id: z.string() }).nullable(),
  amountSet: z.object({ presentmentMoney: z.object({ amount: z.string(), currencyCode: z.string() }) }),
});
const SUGGEST_REFUND = {
  query: `query SuggestRefund($id: ID!, $lines: [RefundLineItemInput!]!) {
    order(id: $id) {
      suggestedRefund(refundLineItems: $lines) {
        suggestedTransactions { gateway parentTransaction { id } amountSet { presentmentMoney { amount currencyCode } } }
      }
    }
  }`,
  points: 10,
  data: z.object({ order: z.object({ suggestedRefund: z.object({ suggestedTransactions: z.array(transaction) }) }) }),
};

const REFUND = {
  query: `mutation Refund($key: String!, $input: RefundInput!) {
    refundCreate(input: $input) @idempotent(key: $key) { userErrors { message } }
  }`,
  points: 20,
  data: z.object({ refundCreate: z.object({ userErrors }) }),
};

/** Cancels an order that is rejected whole, which returns its postage too, and otherwise refunds the line. */
export async function reject(admin: Admin, memory: Memory, rejection: Rejection): Promise<RejectionResult> {
  const { id, orderId, lineId, quantity } = rejection;
  const note = `Out of stock (Stockline ${id})`;
  // A cancellation is a job, so the order may not show it yet when its next line is rejected.
  if (memory.get(`cancelled/${orderId}`)) return 'done';
  const order = await fetchOrder(admin, orderId, false);
  if (!order) return { askPerson: 'Shopify does not show the order' };
  const line = order.lineItems.nodes.find((each) => each.id === lineId);
  if (order.cancelledAt || line?.currentQuantity === 0 || order.refunds.some((made) => made.note === note))
    return 'done';
  // Shopify would refund the shipped units of a line first.
  if (!line || line.unfulfilledQuantity < Math.max(quantity, line.currentQuantity)) {
    return { askPerson: 'the line has been changed, or some of it has shipped' };
  }
  if (isRejectedWhole(order, rejection)) {
    const { orderCancelUserErrors } = (await admin(CANCEL, { id: gid('Order', orderId), note })).orderCancel;
    if (orderCancelUserErrors.length === 0) memory.set(`cancelled/${orderId}`, id, DAY_MS);
    return resultOf(orderCancelUserErrors);
  }
  if (!PAID.includes(order.displayFinancialStatus ?? '')) return { askPerson: 'the order is not paid, so edit it' };
  return refund(admin, rejection, note);
}

function isRejectedWhole({ lineItems }: Order, { rejectedLines }: Rejection): boolean {
  const rejected = new Map(rejectedLines.map(({ lineId, quantity }) => [lineId, quantity]));
  return lineItems.nodes.every(
    ({ id, currentQuantity, unfulfilledQuantity }) =>
      Math.min(rejected.get(id) ?? 0, unfulfilledQuantity) >= currentQuantity,
  );
}

async function refund(
  admin: Admin,
  { id: key, orderId: number, lineId, quantity }: Rejection,
  note: string,
): Promise<RejectionResult> {
  const orderId = gid('Order', number);
  const lines = [{ lineItemId: gid('LineItem', lineId), quantity, restockType: 'NO_RESTOCK' }];
  const { suggestedTransactions: suggested } = (await admin(SUGGEST_REFUND, { id: orderId, lines })).order
    .suggestedRefund;
  // With no transactions, Shopify would record a refund and move no money.
  if (suggested.length === 0) return { askPerson: 'Shopify finds no payment to refund' };
  const transactions = suggested.map(({ gateway, parentTransaction, amountSet }) => ({
    orderId,
    kind: 'REFUND',
    gateway: gateway ?? '',
    parentId: parentTransaction?.id,
    amount: amountSet.presentmentMoney.amount,
  }));
  const currency = suggested[0]?.amountSet.presentmentMoney.currencyCode;
  const input = { orderId, note, currency, refundLineItems: lines, transactions };
  return resultOf((await admin(REFUND, { key, input })).refundCreate.userErrors);
}

function resultOf(errors: z.infer<typeof userErrors>): RejectionResult {
  return errors.length === 0 ? 'done' : { askPerson: errors.map(({ message }) => message).join('; ') };
}
