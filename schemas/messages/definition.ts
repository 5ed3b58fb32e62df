import { ONE_UNIT } from '../../runtime/codec/quantity';
import { type Infer, identifier, list, quantity, record, variants } from '../../runtime/codec/shape';

/** How much of one SKU a single kit holds. */
export const part = record('Part', { sku: identifier, quantity });
export type Part = Infer<typeof part>;

/**
 * What a SKU that has no stock of its own stands for. Plain stock has no definition. The skus service flattens each
 * one before the ledger hears it, so the SKUs that it names are stocked, except while a change is on its way.
 */
export const definition = variants({
  /** Once flattened, the parts are distinct and in order, and there is at least one. */
  kit: { parts: list(part) },
  /** Once flattened, a name for a kit is that kit, and a name for untracked goods is untracked. */
  name: { sku: identifier },
  untracked: {},
});
export type Definition = Infer<typeof definition>;

/** A name is like a kit of one. */
export function partsOf(definition: Definition | null): readonly Part[] {
  if (definition?.type === 'name') return [{ sku: definition.sku, quantity: ONE_UNIT }];
  return definition?.type === 'kit' ? definition.parts : [];
}
