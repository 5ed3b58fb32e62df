import './layout.css';
import type { ComponentChildren, VNode } from 'preact';

type Parent = Readonly<{ children?: ComponentChildren }>;

/** The children are the page's actions. */
export function Heading({
  title,
  about,
  children,
}: Parent & Readonly<{ title: string; about?: ComponentChildren }>): VNode {
  return (
    <div class="heading">
      <div>
        <h1 class="name">{title}</h1>
        {about && <p class="muted">{about}</p>}
      </div>
      {children && <div class="actions">{children}</div>}
    </div>
  );
}

export function Card({
  title,
  aside,
  children,
}: Parent & Readonly<{ title?: string; aside?: ComponentChildren }>): VNode {
  return (
    <section class="card">
      {title && (
        <div class="card-head">
          <h2>{title}</h2>
          {aside}
        </div>
      )}
      {children}
    </section>
  );
}

type TileProps = Parent & Readonly<{ label: string; value: string; status?: ComponentChildren }>;

/** One figure, with a note under it. Tiles go in a `div` of the class `tiles`. */
export function Tile({ label, value, status, children }: TileProps): VNode {
  return (
    <section class="tile">
      <h2>{label}</h2>
      <div class="reading">
        <p class="value">{value}</p>
        {status}
      </div>
      <p class="muted">{children}</p>
    </section>
  );
}

/** Named values, side by side. One that is null or false is left out. */
export function Facts({ of }: Readonly<{ of: Readonly<Record<string, ComponentChildren>> }>): VNode {
  const known = Object.entries(of).filter(([, value]) => value !== null && value !== false);
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Empty({ children }: Parent): VNode {
  return <p class="empty">{children}</p>;
}

export function Note({
  tone = 'info',
  children,
}: Parent & Readonly<{ tone?: 'info' | 'good' | 'warn' | 'bad' }>): VNode {
  return <div class={`note ${tone}`}>{children}</div>;
}

export function Problem({ children }: Parent): VNode {
  return (
    <p class="note bad" role="alert">
      {children}
    </p>
  );
}
