import { Liquid } from 'liquidjs';
import { messageOf } from '../runtime/errors';

export type ApologyTemplate = Readonly<{ subject: string; body: string }>;

/** The variables that a template may use. */
export type ApologyFacts = Readonly<{
  channel: string;
  orderId: string;
  /** The number that the buyer knows, or else the id. */
  orderNumber: string;
  buyer: string;
  /** True only if the order is known not to have been paid for. */
  unpaid: boolean;
  wholeOrder: boolean;
  lines: readonly Readonly<{ lineId: string; sku: string; quantity: number }>[];
}>;

export const DEFAULT_APOLOGY: ApologyTemplate = {
  subject: 'We are sorry: we cannot supply {% unless wholeOrder %}part of {% endunless %}your order {{ orderNumber }}',
  body: `We are sorry. These items of your order {{ orderNumber }} are no longer in stock:

{% for line in lines limit: 25 %}  {{ line.quantity }} x {{ line.sku }}
{% endfor %}{% if lines.size > 25 %}  and {{ lines.size | minus: 25 }} more
{% endif %}
We sell on several platforms, and the last units were sold before our stock figures could sync between them.
{% if wholeOrder %}Your order is{% else %}These items are{% endif %} being cancelled, and {% if unpaid %}you will not be charged for them{% else %}whatever you have paid for them will be refunded in full{% endif %}.
`,
};

export const MAX_TEMPLATE_LENGTH = 10_000;
const MAX_SUBJECT_LENGTH = 300;
const MAX_BODY_LENGTH = 10_000;
const RENDER_LIMIT_MS = 250;
/** Every replica checks the settings, and a busy machine must not make one of them refuse a sound template. */
const CHECK_LIMIT_MS = 3000;

const engine = new Liquid({
  strictVariables: true,
  strictFilters: true,
  ownPropertyOnly: true,
  memoryLimit: 1_000_000,
  templates: {},
});
// Whoever may publish settings must not be able to read a replica's files through them.
for (const tag of ['include', 'render', 'layout']) delete engine.tags[tag];

const SAMPLE: ApologyFacts = {
  channel: 'web',
  orderId: '1001',
  orderNumber: '#1001',
  buyer: 'buyer@example.com',
  unpaid: false,
  wholeOrder: true,
  lines: [{ lineId: '1', sku: 'MUG', quantity: 2 }],
};

/** Says what is wrong with a template, or returns null. */
export function templateFault(source: string): string | null {
  try {
    const parsed = engine.parse(source);
    const unknown = engine.globalVariablesSync(parsed).find((name) => !Object.hasOwn(SAMPLE, name));
    if (unknown !== undefined) return `"${unknown}" is not one of ${Object.keys(SAMPLE).join(', ')}`;
    for (const either of [true, false]) {
      engine.renderSync(parsed, { ...SAMPLE, wholeOrder: either, unpaid: either }, { renderLimit: CHECK_LIMIT_MS });
    }
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

/** The function that this returns throws if a template passes its limit of time or memory. */
export function compileApology(
  template: ApologyTemplate,
  renderLimit = RENDER_LIMIT_MS,
): (facts: ApologyFacts) => ApologyTemplate {
  const [subject, body] = [engine.parse(template.subject), engine.parse(template.body)];
  const limits = { renderLimit };
  return (facts) => ({
    subject: String(engine.renderSync(subject, facts, limits))
      .replace(/\s+/g, ' ')
      .trim()
      .slice(0, MAX_SUBJECT_LENGTH),
    body: String(engine.renderSync(body, facts, limits)).slice(0, MAX_BODY_LENGTH),
  });
}
