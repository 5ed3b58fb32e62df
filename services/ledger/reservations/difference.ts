type Units = Readonly<{ units: number }>;

/** Compares what is booked with what is wanted. Units under the same key are the same units. */
export function difference<B extends W, W extends Units>(
  booked: readonly B[],
  wanted: readonly W[],
  keyOf: (each: W) => string,
): { kept: B[]; unwanted: B[]; missing: W[] } {
  const missing = new Map<string, W>();
  for (const each of wanted)
    missing.set(keyOf(each), { ...each, units: each.units + (missing.get(keyOf(each))?.units ?? 0) });
  const [kept, unwanted]: [B[], B[]] = [[], []];
  for (const each of booked) {
    const match = missing.get(keyOf(each));
    const units = Math.min(each.units, match?.units ?? 0);
    if (match) missing.set(keyOf(each), { ...match, units: match.units - units });
    if (units > 0) kept.push({ ...each, units });
    if (units < each.units) unwanted.push({ ...each, units: each.units - units });
  }
  return { kept, unwanted, missing: [...missing.values()].filter(({ units }) => units > 0) };
}
