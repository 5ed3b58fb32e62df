import { type ForSchemaOptions, type Schema, type Type, types } from 'avsc';

/** What avsc's types look like, told apart by name. Its own declarations are classes that cannot be switched on. */
export type WriterType = Readonly<
  | { typeName: 'null' | 'boolean' | 'int' | 'long' | 'float' | 'double' | 'bytes' | 'string' }
  | { typeName: 'fixed'; size: number }
  | { typeName: 'enum'; symbols: readonly string[] }
  | { typeName: 'array'; itemsType: WriterType }
  | { typeName: 'map'; valuesType: WriterType }
  | { typeName: 'union:wrapped'; types: readonly WriterType[] }
  | { typeName: 'record' | 'error'; fields: readonly Readonly<{ name: string; type: WriterType }>[] }
  | { typeName: 'annotated'; logicalType: string; scale: number; underlyingType: WriterType }
>;

/** Keeps a logical type's name, which avsc would drop. It converts nothing; the reader does that. */
class Annotated extends types.LogicalType {
  readonly logicalType: string;
  readonly scale: number;

  constructor(schema: Schema, options: unknown) {
    super(schema, options);
    const { logicalType, scale = 0 } = Object(schema);
    this.logicalType = logicalType;
    this.scale = Number(scale);
  }

  override _fromValue(value: unknown): unknown {
    return value;
  }

  override _toValue(value: unknown): unknown {
    return value;
  }
}
Object.defineProperty(Annotated.prototype, 'typeName', { value: 'annotated' });

const UNITS = ['millis', 'micros', 'nanos'];
const LOGICAL_TYPES = [
  'decimal',
  'date',
  ...['time', 'timestamp', 'local-timestamp'].flatMap((kind) => UNITS.map((unit) => `${kind}-${unit}`)),
];

/** The options with which avsc must parse a writer's schema. avsc changes them, so each schema needs its own. */
export function writerOptions(): Partial<ForSchemaOptions> {
  const logicalTypes = Object.fromEntries(LOGICAL_TYPES.map((name) => [name, Annotated]));
  return { wrapUnions: true, logicalTypes, typeHook: dropDefaults };
}

/** A writer's defaults are never used, and avsc refuses some that registries accept, such as a union's second branch. */
function dropDefaults(schema: Schema): undefined {
  const { fields } = Object(schema);
  if (Array.isArray(fields)) for (const field of fields) delete field.default;
}

export function asWriterType(type: Type): WriterType {
  return type as unknown as WriterType;
}
