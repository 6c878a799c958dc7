"""The services behind `inforce up`: installing them, starting them and keeping them alive."""
