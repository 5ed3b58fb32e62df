import type { ComponentChildren, ComponentProps, VNode } from 'preact';
import { hrefOf, type Query, refine, refinedHref, useAddress } from './address';

type LinkProps = Readonly<{ to: string; query?: Query; children: ComponentChildren }>;

export function Link({ to, query, children }: LinkProps): VNode {
  return (
    <a class="name" href={hrefOf(to, query)}>
      {children}
    </a>
  );
}

export function SkuLink({ sku }: Readonly<{ sku: string }>): VNode {
  return (
    <Link to="sku" query={{ sku }}>
      {sku}
    </Link>
  );
}

type RefineLinkProps = Readonly<{ changes: Query | null }> & Pick<ComponentProps<'a'>, 'children' | 'aria-current'>;

/** A link that filters, sorts or pages in place. With no changes it is disabled, but keeps the focus. */
export function RefineLink({ changes, ...rest }: RefineLinkProps): VNode {
  useAddress();
  const follow = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (changes) refine(changes);
  };
  return <a href={refinedHref(changes ?? {})} aria-disabled={!changes} onClick={follow} {...rest} />;
}

type TabsProps = Readonly<{
  label: string;
  /** The field of the address that it sets. */
  name: string;
  options: readonly (readonly [value: string | null, text: ComponentChildren])[];
}>;

/** A filter with a few choices. The one whose value is null is the default. */
export function Tabs({ label, name, options }: TabsProps): VNode {
  const chosen = useAddress().query.get(name);
  return (
    <nav class="tabs" aria-label={label}>
      {options.map(([value, text]) => (
        <RefineLink key={value} changes={{ [name]: value }} aria-current={value === chosen}>
          {text}
        </RefineLink>
      ))}
    </nav>
  );
}

/** `next` is what the API gave, and goes in the address as `after`. */
export function Pager({ next }: Readonly<{ next: string | number | null }>): VNode | null {
  const first = !useAddress().query.has('after');
  if (first && next === null) return null;
  return (
    <div class="pager">
      <RefineLink changes={first ? null : {}}>First page</RefineLink>
      <RefineLink changes={next === null ? null : { after: next }}>Next page</RefineLink>
    </div>
  );
}
