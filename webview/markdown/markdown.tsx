import type { Token } from 'markdown-it';
import { Fragment, h, type ComponentChild, type JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { FileLink, MaybeFileLink, WebLink } from '../links.js';
import { BlockParser, type Block } from './blocks.js';
import { CodeBlock } from './code-block.js';
import { isWebAddress, linkedLocation, PATH_IN_PROSE } from './paths.js';

/** Tokens become elements directly. No HTML is made from the text, so nothing in it can become markup. */
export function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }): JSX.Element {
  const [parser] = useState(() => new BlockParser());
  const blocks = useMemo(() => parser.parse(text, !streaming), [text, streaming]);
  return (
    <div class="markdown">
      {blocks.map((block, index) => (
        <BlockView key={index} block={block} />
      ))}
    </div>
  );
}

function BlockView({ block }: { block: Block }): JSX.Element {
  return useMemo(() => h(Fragment, null, ...elements(block)), [block]);
}

function elements(tokens: Token[]): ComponentChild[] {
  const stack: { opener?: Token; children: ComponentChild[] }[] = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting > 0) stack.push({ opener: token, children: [] });
    else if (token.nesting < 0) {
      const { opener, children } = stack.pop()!;
      stack.at(-1)!.children.push(container(opener!, children));
    } else {
      const inLink = stack.some(({ opener }) => opener?.tag === 'a');
      stack.at(-1)!.children.push(...leaf(token, inLink));
    }
  }
  return stack[0]!.children;
}

function container(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return h(Fragment, null, ...children);
  if (token.tag === 'a') return link(String(token.attrGet('href')), children);
  const element = h(token.tag, Object.fromEntries(token.attrs ?? []), ...children);
  return token.tag === 'table' ? (
    <div class="table-scroll" tabIndex={0}>
      {element}
    </div>
  ) : (
    element
  );
}

function leaf(token: Token, inLink: boolean): ComponentChild[] {
  const { type, content } = token;
  switch (type) {
    case 'inline':
      return elements(token.children ?? []);
    case 'fence':
    case 'code_block':
      return [
        <CodeBlock code={content.replace(/\n$/, '')} language={/[\w+#-]*/.exec(token.info.trim())![0]} />,
      ];
    case 'code_inline':
      return [<code>{inLink ? content : <MaybeFileLink text={content} />}</code>];
    case 'softbreak':
    case 'hardbreak':
      return [<br />];
    case 'hr':
      return [<hr />];
    // Loading an image would let a page that the model has read send data out in its address.
    case 'image': {
      const source = String(token.attrGet('src'));
      return [inLink ? content : link(source, [content || source])];
    }
    default:
      if (inLink) return [content];
      return content
        .split(PATH_IN_PROSE)
        .map((part, index) => (index % 2 ? <MaybeFileLink text={part} /> : part));
  }
}

function link(href: string, children: ComponentChild[]): ComponentChild {
  if (isWebAddress(href)) return <WebLink url={href}>{children}</WebLink>;
  const location = linkedLocation(href);
  return location ? <FileLink location={location}>{children}</FileLink> : children;
}
