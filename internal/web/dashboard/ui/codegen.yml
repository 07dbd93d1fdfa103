# Types every operation in src/**/*.graphql from the schema, and fails on one that the schema refuses.
schema: ../../../../schema.graphqls
documents: src/**/*.graphql
generates:
  src/api/operations.ts:
    plugins: [typescript-operations, typed-document-node]
    config:
      documentMode: string
      useTypeImports: true
      strictScalars: true
      scalars:
        ID: string
        DateTime: string
        Count: number
        Amount: number
        JSON: unknown
