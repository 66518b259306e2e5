ENV FAULT=never
