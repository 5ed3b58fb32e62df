export type Child = Node | string | null | false | readonly Child[];
type Attributes = Readonly<Record<string, string | number>>;

/** Strings only ever become text nodes, so nothing in the data can become markup. */
export function el<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  classes = '',
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  return fill(element, children);
}

export function svg(tag: string, attributes: Attributes, ...children: Child[]): SVGElement {
  return fill(withAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes), children);
}

export function withAttributes<E extends Element>(element: E, attributes: Attributes): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

export function fill<E extends Element>(element: E, content: Child): E {
  element.replaceChildren(...nodesOf(content));
  return element;
}

function nodesOf(child: Child): (Node | string)[] {
  if (!child) return [];
  return typeof child === 'string' || child instanceof Node ? [child] : child.flatMap(nodesOf);
}
