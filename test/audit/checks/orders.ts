import type { Evidence } from '../auditor';
import type { Findings } from '../findings';

export function checkOrders(evidence: Evidence, findings: Findings): void {
  const { expected, shelves, output, now, restored, stockWasLate } = evidence;
  // Entries do not say what was picked at the time. In the traffic, such a SKU has stock for all of its orders.
  const picked = new Set([...shelves].flatMap(([key, { everPicked }]) => (everPicked ? key.split('/')[0] : [])));
  for (const { order, sku, held, everShipped, accepted } of expected.orders.lines(now)) {
    const key = `${order} ${sku}`;
    const outcomes = output.outcomes.of(key);
    const outcome = outcomes.at(-1);
    // A line that ends while it waits for stock needs no answer, and each edit of a line may have its own.
    const [fewest, most] = [held > 0 ? 1 : 0, accepted ? Infinity : restored ? 2 : 1];
    const due = Math.min(Math.max(outcomes.length, fewest), most);
    findings.exactly(`the outcomes of ${key} (${outcomes})`, outcomes.length, due);
    findings.exactly(`the reservation of ${key}`, output.held.of(key), outcome === 'rejected' ? 0 : held);
    // A shipment takes what it ships whether or not the book has it.
    const promised = outcomes.length > 0 && outcomes.every((each) => each === 'reserved') && !everShipped;
    if (promised && !picked.has(sku)) checkWasFree(evidence, key, findings);
    if (outcomes.includes('rejected') && (accepted || (order.includes('covered') && !stockWasLate))) {
      findings.report('refunded', `${key} was rejected, although it was promised or its stock was there`);
    }
  }
}

export function checkWasFree({ output }: Evidence, key: string, findings: Findings): void {
  if (output.overdrawn.has(key)) findings.report('oversold', `${key} was given units that were not free`);
}
