# The chat page for compose.yaml. Its build context is the top of the repository.
FROM docker:28-cli AS docker

FROM python:3.12-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends libreoffice-calc libreoffice-impress libreoffice-math libreoffice-writer \
    fonts-crosextra-carlito fonts-liberation \
 && rm -rf /var/lib/apt/lists/*
COPY --from=docker /usr/local/bin/docker /usr/local/bin/docker
COPY . /source
RUN pip install --no-cache-dir "/source[chat]"
WORKDIR /workspace
EXPOSE 8501
CMD ["office-live-mcp", "chat", "--host", "0.0.0.0", "--no-browser"]
