/** How the settings' warehouses are found. Look input up with `resolveWarehouse`. */
export type WarehouseNames = Readonly<{
  /** Their own names, by name and by alias. */
  warehousesByName: ReadonlyMap<string, string>;
  /** Those names and aliases, by their folded form. */
  warehouseSpellings: ReadonlyMap<string, string>;
}>;

/** A warehouse under its own name. `looksLike` is the name in the settings that an unknown one may be a misspelling of. */
export type WarehouseMatch = Readonly<{ name: string; looksLike: string | null }>;

/** Finds a channel by its name or an alias, in any case. */
export function resolveChannel<C>(
  { channelsByName }: Readonly<{ channelsByName: ReadonlyMap<string, C> }>,
  name: string,
): C | undefined {
  return channelsByName.get(name) ?? channelsByName.get(name.toLowerCase());
}

/** Gives an alias its warehouse's own name. A name that the settings lack stays as it is, as any warehouse may send stock. */
export function resolveWarehouse(
  { warehousesByName, warehouseSpellings }: WarehouseNames,
  name: string,
): WarehouseMatch {
  const own = warehousesByName.get(name);
  if (own !== undefined || warehousesByName.size === 0) return { name: own ?? name, looksLike: null };
  return { name, looksLike: warehouseSpellings.get(foldName(name)) ?? null };
}

/** Two names look alike if they are the same without their case, spaces and punctuation. */
export function foldName(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, '');
}

/** Why a look-alike is refused, and what to do about it. */
export function lookAlikeFault({ name, looksLike }: WarehouseMatch): string {
  const [unknown, known] = [name, looksLike].map((each) => JSON.stringify(each));
  return `the warehouse ${unknown} looks like ${known} in the settings; spell it so, or add it there as an alias or a warehouse`;
}
