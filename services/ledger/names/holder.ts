// An order or a lot goes on using the name that it was placed with. The SKU that has that name's stock books it under
// its id and the name together, because the same order may also have a line for the SKU itself.

/** No identifier has a control character, and row keys are joined by another. */
const SEPARATOR = '\u001e';

export function idUnderName(id: string, name: string): string {
  return id + SEPARATOR + name;
}

/** The id by which the orders or auctions service knows an order or a hold. */
export function ownId(id: string): string {
  const end = id.indexOf(SEPARATOR);
  return end < 0 ? id : id.slice(0, end);
}

/** The name by which an order or a hold knows the SKU that books it. */
export function usedName(id: string, sku: string): string {
  return id.includes(SEPARATOR) ? (id.split(SEPARATOR)[1] ?? sku) : sku;
}
