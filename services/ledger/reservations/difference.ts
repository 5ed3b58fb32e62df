type Units = Readonly<{ units: number }>;

/** Compares what is booked with what is wanted. Units under the same key are the same units. */
export function difference<B extends W, W extends Units>(
  booked: readonly B[],
  wanted: readonly W[],
  keyOf: (each: W) => string,
): { kept: B[]; unwanted: B[]; missing: W[] } {
  const byKey = new Map<string, W>();
  for (const each of wanted) {
    const key = keyOf(each);
    const same = byKey.get(key);
    byKey.set(key, same ? { ...each, units: each.units + same.units } : each);
  }
  const kept: B[] = [];
  const unwanted: B[] = [];
  for (const each of booked) {
    const key = keyOf(each);
    const match = byKey.get(key);
    const units = Math.min(each.units, match?.units ?? 0);
    if (match) byKey.set(key, { ...match, units: match.units - units });
    if (units > 0) kept.push({ ...each, units });
    if (units < each.units) unwanted.push({ ...each, units: each.units - units });
  }
  return { kept, unwanted, missing: [...byKey.values()].filter(({ units }) => units > 0) };
}
