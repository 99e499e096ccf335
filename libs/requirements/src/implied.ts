import { parseRequirement, type Requirement } from './requirement.ts';

/**
 * Packages that Open WebUI or its Pipelines server has shipped, which plugins therefore import
 * without naming them. A module outside this list is never taken for a package's name.
 */
const SHIPPED = new Map(
  `aiocache aiosqlite anthropic authlib azure.core=azure-core azure.identity=azure-identity
  azure.storage=azure-storage-blob bcrypt boto3 botocore=boto3 cachetools chardet chromadb
  cv2=opencv-python-headless ddgs docx2txt dotenv=python-dotenv duckduckgo_search fake_useragent
  firecrawl=firecrawl-py fpdf=fpdf2 ftfy google.api_core=google-api-core google.auth=google-auth
  google.cloud.storage=google-cloud-storage google.genai=google-genai
  google.generativeai=google-generativeai google.oauth2=google-auth
  googleapiclient=google-api-python-client jinja2 jwt=pyjwt langchain langchain_community
  langchain_core langchain_text_splitters langfuse ldap3 lxml matplotlib mcp nltk numpy openpyxl
  opentelemetry=opentelemetry-sdk pandas peewee psutil psycopg2=psycopg2-binary pymongo pymysql
  pytube qrcode redis regex scipy seaborn sklearn=scikit-learn socketio=python-socketio soundfile
  tenacity tiktoken validators xlrd xxhash youtube_transcript_api`
    .split(/\s+/)
    .map((entry) => entry.split('='))
    .map(([module, name = module]) => [module!, name!]),
);

const IMPORT = /^(?:from +([\w.]+) +import +\(?|import +)([\w., ]*)/;
const OPTIONAL = /^(try|except|if|elif|else|with)\b/;

/** What the source's imports need of those packages. An import under `try` or `if` needs none. */
export function impliedRequirements(source: string): Requirement[] {
  const names = new Set<string>();
  const blocks: { indent: number; isOptional: boolean }[] = [];
  for (const line of source.split(/\r\n?|\n/)) {
    const text = line.trim();
    if (text === '' || text.startsWith('#')) continue;
    const indent = line.length - line.trimStart().length;
    while ((blocks.at(-1)?.indent ?? -1) >= indent) blocks.pop();
    const isOptional = blocks.at(-1)?.isOptional ?? false;
    if (!isOptional) for (const module of modulesIn(text)) names.add(SHIPPED.get(module) ?? '');
    blocks.push({ indent, isOptional: isOptional || OPTIONAL.test(text) });
  }
  return [...names].filter(Boolean).map(parseRequirement);
}

/** `from a.b import c` may mean any of `a`, `a.b` and `a.b.c`. */
function modulesIn(statement: string): string[] {
  const [, from, list] = IMPORT.exec(statement) ?? [];
  return (list?.split(',') ?? []).flatMap((item) => {
    const path = `${from ? `${from}.` : ''}${item.trim().split(' ')[0]}`.split('.').slice(0, 3);
    return path.map((_, depth) => path.slice(0, depth + 1).join('.'));
  });
}
