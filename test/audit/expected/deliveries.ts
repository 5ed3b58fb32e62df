type Line = { sku: string; to: string; announced: number; arrived: number; unreceived: number; closed: boolean };
type Movement = { sku: string; warehouse: string; units: number };

/** In the traffic, a SKU is on one delivery, nothing else moves it at `to`, and its events come in the order of their times. */
export class ExpectedDeliveries {
  private readonly lines = new Map<string, Line>();
  private readonly skus = new Map<string, string[]>();
  private readonly seen = new Set<string>();

  /** Returns the movements that an event makes. */
  add({ type, deliveryId, from, to, occurredAt, lines }): Movement[] {
    const key = `${deliveryId} ${occurredAt}`;
    if (this.seen.has(key)) return [];
    this.seen.add(key);
    if (type === 'closed') {
      for (const sku of this.skus.get(deliveryId)) this.lines.get(sku).closed = true;
      return [];
    }
    if (type === 'received') return lines.flatMap(({ sku, quantity }) => this.receive(this.lines.get(sku), quantity));
    this.skus.set(
      deliveryId,
      lines.map(({ sku }) => sku),
    );
    for (const { sku, quantity } of lines)
      this.lines.set(sku, { sku, to, announced: quantity, arrived: 0, unreceived: 0, closed: false });
    return from ? lines.map(({ sku, quantity }) => ({ sku, warehouse: from, units: -quantity })) : [];
  }

  count({ sku, warehouse, quantity }): void {
    const line = this.lines.get(sku);
    if (!line || line.to !== warehouse || quantity <= line.arrived) return;
    line.unreceived += quantity - line.arrived;
    line.arrived = quantity;
  }

  /** By `sku/warehouse`. */
  incoming(key: string): number {
    const [sku, warehouse] = key.split('/');
    const line = this.lines.get(sku);
    return line?.to === warehouse && !line.closed ? line.announced - line.arrived : 0;
  }

  positions(): string[] {
    return [...this.lines.values()].map(({ sku, to }) => `${sku}/${to}`);
  }

  private receive(line: Line, quantity: number): Movement[] {
    const units = Math.max(0, quantity - line.unreceived);
    line.unreceived -= quantity - units;
    line.arrived += units;
    return units > 0 ? [{ sku: line.sku, warehouse: line.to, units }] : [];
  }
}
